// pdf.py supplies `book`. Its strings are values, never markup.
#let book = json(bytes(sys.inputs.book))
#let ink = rgb("#3b2a20")
#let accent = rgb("#a8481c")
#let cream = rgb("#fff6e3")

#set document(title: book.title)
#set page(paper: book.paper, margin: (x: 18mm, top: 20mm, bottom: 24mm))
#set text(
  font: book.fonts,
  size: 21pt,
  fill: ink,
  lang: book.language,
  dir: if book.direction == "rtl" { rtl } else { ltr },
  hyphenate: false,
)
#set par(leading: 0.85em, spacing: 1.3em)

#let ornament = stack(
  dir: ltr,
  spacing: 9pt,
  ..(2pt, 3.5pt, 2pt).map(radius => align(horizon, circle(radius: radius, fill: accent))),
)

// Scales `body` down if it would overflow `size`, so that a moment is always one page.
#let fit(body, size) = {
  let content = block(width: size.width, body)
  let factor = calc.min(1, size.height / measure(content).height)
  scale(factor * 100%, reflow: true, content)
}

#let picture(path, size) = align(center, fit(
  block(radius: 14pt, clip: true, image(path, width: 100%, alt: book.picture_description)),
  (width: size.width, height: size.height * 0.56),
))

#let full-page(build) = layout(size => block(
  height: size.height,
  width: size.width,
  align(center + horizon, fit(build(size), size)),
))

#let credits = align(center, text(size: 8pt, dir: ltr, book.credits.join("\n", default: "")))

#page(fill: cream, footer: credits, full-page(size => {
  set align(center)
  par(leading: 0.55em, text(size: 42pt, weight: "bold", fill: accent, book.title))
  if book.cover != none { picture(book.cover, size) }
  v(10mm)
  ornament
}))

#if book.dedication != "" {
  page(full-page(size => {
    set align(center)
    pad(x: 14mm, text(style: "italic", book.dedication))
    ornament
  }))
}

#for (index, moment) in book.pages.enumerate() {
  let footer = align(center, text(size: 12pt, fill: accent, str(index + 1)))
  page(footer: footer, full-page(size => {
    if moment.picture == none { align(center, ornament) } else { picture(moment.picture, size) }
    v(4mm)
    set align(start)
    set text(size: 25pt) if moment.picture == none
    pad(x: 6mm, par(moment.text))
    if moment.question != "" {
      block(width: 100%, fill: cream, radius: 12pt, inset: 6mm, text(size: 0.86em, {
        moment.question
        linebreak()
        text(weight: "bold", fill: accent, moment.choice)
      }))
    } else if book.closing_line != "" {
      align(center, text(size: 32pt, weight: "bold", fill: accent, book.closing_line))
    }
  }))
}

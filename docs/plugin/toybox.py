"""An example plug-in: a dot for each word, a note for each sentence, and a text file."""

import io
import math
import random
import wave

from storyforge.hooks import File, Page, Story, hookimpl

SAMPLE_RATE = 8000


@hookimpl
def illustrate(page: Page, seed: int) -> File:
    rng = random.Random(f"{seed}{page.path}")
    dots = "".join(
        f'<circle cx="{rng.randrange(480)}" cy="{rng.randrange(200)}" r="{4 * len(word)}" '
        f'fill="hsl({rng.randrange(360)} 70% 70%)"/>'
        for word in page.text.split()
    )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 200">{dots}</svg>'
    return File("dots.svg", svg.encode())


@hookimpl
def narrate(page: Page) -> File:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as writer:
        writer.setparams((1, 1, SAMPLE_RATE, 0, "NONE", ""))
        for sentence in page.sentences:
            phase_step = 2 * math.pi * (260 + 4 * len(sentence)) / SAMPLE_RATE
            phases = (phase_step * index for index in range(SAMPLE_RATE // 2))
            writer.writeframes(bytes(round(128 + 40 * math.sin(phase)) for phase in phases))
    return File("tune.wav", buffer.getvalue())


@hookimpl
def export(story: Story) -> File:
    pages = [*story.pages_before(story.at), story.page(story.at)]
    return File(f"{story.hero.name}.txt", "\n\n".join(page.text for page in pages).encode())

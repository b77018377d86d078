"""The exporter plug-in: PDF and EPUB 3."""

from storyforge.hooks import Exporter, TextLookup, hookimpl
from storyforge_exporter.epub import write_epub
from storyforge_exporter.pdf import write_pdf


@hookimpl
def register_exporters(get_text: TextLookup) -> list[Exporter]:
    return [
        Exporter("pdf", get_text("export.pdf"), write_pdf),
        Exporter("epub", get_text("export.epub"), write_epub, uses_narration=True),
    ]

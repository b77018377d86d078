"""The static files of the book, by URL, and their media types."""

from storyforge.paths import ASSETS_DIRECTORY, STYLESHEET_PATH

MEDIA_PATH_PREFIX = "/book/media/"  # followed by the id of a plug-in's file
# `mimetypes` reads the Windows registry, which may map these to text/plain. A browser then
# refuses the file.
MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
STATIC_FILES = {"/book/styles.css": STYLESHEET_PATH} | {
    f"/book/{path.relative_to(ASSETS_DIRECTORY).as_posix()}": path
    for path in sorted(ASSETS_DIRECTORY.rglob("*"))
    if path.suffix in MEDIA_TYPES
}
SCRIPT_URLS = [url for url in STATIC_FILES if url.endswith(".js")]

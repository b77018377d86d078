"""Admits only same-origin requests, and only to the routes that the book uses."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyforge.web.static import MEDIA_PATH_PREFIX, MEDIA_TYPES, STATIC_FILES

LOOPBACK_HOSTS = ("127.0.0.1", "localhost")
RPC_PATH = "/gradio_api/component_server"
GRADIO_PATHS = ("/", "/config", "/theme.css", "/gradio_api/startup-events")
GRADIO_PATH_PREFIXES = ("/assets/", "/static/")
MAX_REQUEST_BYTES = 4096
# Gradio evaluates its templates as script. No source here is another host.
CONTENT_SECURITY_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "object-src 'none'; form-action 'none'"
)
# A plug-in's SVG or HTML file must not run script with this origin when it is opened directly.
MEDIA_HEADERS = {
    "content-security-policy": "sandbox",
    "x-content-type-options": "nosniff",
    "cache-control": "private, max-age=86400, immutable",
}


class SecurityMiddleware:
    def __init__(
        self, app: ASGIApp, *, is_public: bool, find_media_path: Callable[[str], Path | None]
    ) -> None:
        """With `is_public`, as on a Space, any host name and any framing page are allowed."""
        self._app, self._is_public = app, is_public
        self._find_media_path = find_media_path
        self._policy = CONTENT_SECURITY_POLICY + ("" if is_public else "; frame-ancestors 'none'")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("content-security-policy", self._policy)
                if media_type := MEDIA_TYPES.get(PurePosixPath(scope["path"]).suffix):
                    headers["content-type"] = media_type
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await self._select_app(scope)(scope, receive, send_with_headers)

    def _select_app(self, scope: Scope) -> ASGIApp:
        headers, path = Headers(scope=scope), scope["path"]
        if not self._is_same_origin(headers):
            return Response(status_code=403)
        if scope["method"] == "POST" and path.rstrip("/") == RPC_PATH:
            return self._select_rpc_app(headers)
        if scope["method"] in ("GET", "HEAD"):
            if path in STATIC_FILES:
                # A cached script or stylesheet would not match an upgraded server.
                caching = "max-age=600" if path.endswith(".svg") else "no-cache"
                return FileResponse(STATIC_FILES[path], headers={"cache-control": caching})
            if path.startswith(MEDIA_PATH_PREFIX):
                return self._create_media_response(path.removeprefix(MEDIA_PATH_PREFIX))
            if path in GRADIO_PATHS or (path.startswith(GRADIO_PATH_PREFIXES) and ".." not in path):
                return self._app
        return Response(status_code=404)

    def _create_media_response(self, media_id: str) -> Response:
        if not (path := self._find_media_path(media_id)):
            return Response(status_code=404)
        return FileResponse(path, media_type=MEDIA_TYPES.get(path.suffix), headers=MEDIA_HEADERS)

    def _select_rpc_app(self, headers: Headers) -> ASGIApp:
        content_length = headers.get("content-length", "")
        if not content_length.isdecimal() or int(content_length) > MAX_REQUEST_BYTES:
            return Response(status_code=413)
        # The same route accepts uploads as form data.
        is_json = headers.get("content-type", "").startswith("application/json")
        return self._app if is_json else Response(status_code=415)

    def _is_same_origin(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        # Any other name that resolves to this machine may be DNS rebinding.
        if not self._is_public and host.partition(":")[0] not in LOOPBACK_HOSTS:
            return False
        hosts = (host, headers.get("x-forwarded-host")) if self._is_public else (host,)
        return "origin" not in headers or urlsplit(headers["origin"]).netloc in hosts

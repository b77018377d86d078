"""A page from another origin can neither read stories nor send requests."""

import mimetypes

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from storyforge.web.middleware import RPC_PATH, SecurityMiddleware

ORIGIN = "http://127.0.0.1:7860"


def send_request(method, path, **options):
    """Send a request, in process, to the middleware around an app that accepts everything."""
    app = SecurityMiddleware(
        PlainTextResponse("inner app"), is_public=False, find_media_path={}.get
    )
    # TestClient has its own thread. Playwright may be running an event loop on this one.
    return TestClient(app, base_url=ORIGIN).request(method, path, **options)


def test_middleware_admits_same_origin_request():
    assert send_request("POST", RPC_PATH, json={}, headers={"Origin": ORIGIN}).text == "inner app"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "elsewhere.example"},
    ],
)
def test_middleware_rejects_other_origin(headers):
    response = send_request("POST", RPC_PATH, json={}, headers=headers)
    assert (response.status_code, response.text) == (403, "")


def test_middleware_forbids_framing():
    assert "frame-ancestors 'none'" in send_request("GET", "/").headers["content-security-policy"]


@pytest.mark.parametrize(
    "path",
    [
        "/gradio_api/file=/saves/0123abcd.json",
        "/gradio_api/file=app.py",
        "/book/%2e%2e/app.py",
        "/static/%2e%2e/index.html",
        "/gradio_api/info",
        "/openapi.json",
        "/monitoring",
        "/book/media/unknown",
    ],
)
def test_middleware_returns_404_for_unlisted_path(path):
    assert send_request("GET", path).status_code == 404


def test_middleware_rejects_uploads_and_large_requests():
    assert send_request("POST", "/gradio_api/upload", json="x").status_code == 404
    assert send_request("POST", RPC_PATH, files={"file": b"x"}).status_code == 415
    assert send_request("POST", RPC_PATH, json="x" * 5000).status_code == 413


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/assets/index.js", "text/javascript"),
        ("/book/scripts/main.js", "text/javascript"),
        ("/book/styles.css", "text/css"),
        ("/book/themes/fox-cover.svg", "image/svg+xml"),
    ],
)
def test_middleware_sets_media_type_despite_wrong_system_table(monkeypatch, path, expected):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")

    response = send_request("GET", path)

    assert response.status_code == 200
    assert response.headers["content-type"].startswith(expected)

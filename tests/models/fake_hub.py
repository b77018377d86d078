"""A model hub and a SOCKS proxy on loopback, and the fixtures that point StoryForge at them."""

import hashlib
import socket
import threading
from collections import defaultdict, deque
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import huggingface_hub
import psutil
import pytest

from storyforge import config
from storyforge.models import hub_client, progress, selection
from storyforge.models.layout import get_model_path
from storyforge.models.registry import GIBIBYTE, MODEL_REGISTRY, HubFile, ModelSource

COMMIT = "a" * 40
CONTENT = b"GGUF" + bytes(range(256)) * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def concatenate_files(weights_directory, output_path):
    paths = sorted(weights_directory.glob("*.bin"))
    output_path.write_bytes(b"".join(path.read_bytes() for path in paths))


GGUF_SOURCE = ModelSource(HubFile("test/model", "model.gguf", COMMIT, SHA256))
WEIGHTS_SOURCE = ModelSource(
    weights=tuple(HubFile("test/weights", name, COMMIT, SHA256) for name in ("1.bin", "2.bin")),
    convert=concatenate_files,
)


class HubHandler(BaseHTTPRequestHandler):
    """Answers as the hub does: metadata on a redirect, and content from another path."""

    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        self.server.before_response()
        statuses = self.server.queued_statuses[self.command]
        is_denied = self.path.endswith(self.server.denied_suffixes)
        if status := statuses.popleft() if statuses else is_denied and 403:
            return self.send_headers(status, self.server.error_headers)
        headers = {
            "Location": "/content",
            "X-Repo-Commit": COMMIT,
            "X-Linked-Etag": f'"{SHA256}"',
            "X-Linked-Size": self.server.declared_size,
            "X-Xet-Hash": "b" * 64,
            "X-Xet-Refresh-Route": f"{self.server.url}/xet",
        }
        self.send_headers(302, headers)

    def do_GET(self):
        if not self.path.endswith("/content"):
            return self.do_HEAD()
        header = self.headers["Range"] if self.server.supports_ranges else None
        offset = int(header.removeprefix("bytes=").removesuffix("-")) if header else 0
        self.server.offsets.append(offset)
        body = self.server.content[offset:]
        self.send_headers(206 if offset else 200, {"Content-Length": len(body)})
        limits = self.server.queued_byte_limits
        self.wfile.write(body[: limits.popleft()] if limits else body)
        self.server.after_content()

    def send_headers(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content, self.declared_size = CONTENT, len(CONTENT)
        self.supports_ranges = True
        self.denied_suffixes = ()
        self.queued_statuses = defaultdict(deque)  # by method
        self.error_headers = {}
        # Each entry closes one connection after that many bytes of content.
        self.queued_byte_limits = deque()
        self.before_response = self.after_content = lambda: None
        self.requests, self.offsets = [], []

    def handle_error(self, request, client_address):
        """Tests disconnect clients on purpose."""

    def stop_listening(self):
        """Refuse connections. The port stays bound, so that no other process can take it."""
        self.shutdown()
        self.server_close()
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)


class SocksHandler(StreamRequestHandler):
    """Completes a SOCKS5 handshake, then serves the hub's response on the same connection."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])  # the authentication methods
        self.wfile.write(b"\x05\x00")
        self.rfile.read(10)  # a CONNECT request with an IPv4 address
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        HubHandler(self.request, self.client_address, self.server.hub)


@contextmanager
def serve_in_background(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A running FakeHub, with an empty models directory, no proxy and no retry delay."""
    with serve_in_background(FakeHub()) as server:
        constants = huggingface_hub.constants
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(config, "STARTUP_PROXIES", {})
        monkeypatch.setattr(config, "user_data_path", lambda *_, **__: tmp_path)
        monkeypatch.setattr(hub_client, "RETRY_DELAYS_SECONDS", (0, 0))
        monkeypatch.setattr(progress, "REPORT_INTERVAL_SECONDS", 0)
        monkeypatch.setattr(selection, "ENCODER_SOURCE", WEIGHTS_SOURCE)
        server.models_directory = tmp_path / "models"
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()


@pytest.fixture
def socks_proxy(hub):
    with serve_in_background(ThreadingTCPServer(("127.0.0.1", 0), SocksHandler)) as server:
        server.hub = hub
        yield f"127.0.0.1:{server.server_address[1]}"


@pytest.fixture
def small_registry(hub, monkeypatch):
    """Pin every registered model to CONTENT, on a machine with 8 GiB of memory."""
    for name, source in MODEL_REGISTRY.items():
        gguf = replace(source.gguf, sha256=SHA256, size=len(CONTENT))
        monkeypatch.setitem(MODEL_REGISTRY, name, replace(source, gguf=gguf, weights=()))
    set_total_memory(monkeypatch, 8 * GIBIBYTE)


def set_total_memory(monkeypatch, byte_count):
    memory = SimpleNamespace(total=byte_count, available=byte_count // 4)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)


def store_model(hub, source, content=CONTENT):
    """Write `content` at the path of `source`, without a marker."""
    path = get_model_path(source, hub.models_directory)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path

import socket
import ssl
import threading
from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest

from storyforge import config
from storyforge.errors import ModelError
from storyforge.models import hub_client
from storyforge.models.registry import HubFile, ModelSource
from storyforge.models.store import ensure_model
from tests.models.fake_hub import CONTENT, GGUF_SOURCE


def download_content(hub, source=GGUF_SOURCE):
    return ensure_model(source, hub.models_directory, lambda _: None).read_bytes()


def describe_failure(hub, catalog, source=GGUF_SOURCE):
    with pytest.raises(ModelError) as caught:
        download_content(hub, source)
    return " ".join(catalog.describe_error(caught.value))


@pytest.fixture
def closed_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.mark.parametrize("method", ["HEAD", "GET"])
@pytest.mark.parametrize(
    ("status", "expected_text", "expected_attempt_count"),
    [
        (503, "not working at the moment", 3),
        (429, "too many requests", 3),
        (403, "denied access to model.gguf", 1),
        (404, "will not give out model.gguf", 1),
    ],
)
def test_download_names_cause_of_http_error(
    hub, catalog, method, status, expected_text, expected_attempt_count
):
    hub.queued_statuses[method].extend([status] * 10)

    assert expected_text in describe_failure(hub, catalog)
    assert len(hub.queued_statuses[method]) == 10 - expected_attempt_count


@pytest.mark.parametrize("method", ["HEAD", "GET"])
@pytest.mark.parametrize(("retry_after", "expected_delay"), [("7", 7), ("9999", 60), ("soon", 0)])
def test_download_retries_transient_error_after_requested_delay(
    hub, monkeypatch, method, retry_after, expected_delay
):
    delays = []
    monkeypatch.setattr(hub_client, "time", SimpleNamespace(sleep=delays.append))
    hub.queued_statuses[method].extend([503, 429])
    hub.error_headers = {"Retry-After": retry_after}

    assert (download_content(hub), delays) == (CONTENT, [expected_delay] * 2)


def test_download_reports_captive_portal_as_denial(hub, catalog):
    hub.queued_statuses["HEAD"].append(200)

    assert "a filter on this network" in describe_failure(hub, catalog)


def test_download_refuses_invalid_repository_name(hub, catalog):
    source = ModelSource(HubFile("not a repo!", "model.gguf"))

    assert "will not give out" in describe_failure(hub, catalog, source)


def test_download_reports_no_network_when_connection_is_refused(hub, catalog):
    hub.stop_listening()

    assert "Connect to the internet once" in describe_failure(hub, catalog)


def test_download_makes_no_request_in_offline_mode(hub, catalog, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)

    assert "Connect to the internet once" in describe_failure(hub, catalog)
    assert hub.requests == []


def test_download_reports_certificate_error(hub, catalog, monkeypatch):
    def reject_certificate(*_):
        raise httpx2.ConnectError("") from ssl.SSLCertVerificationError()

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", reject_certificate)

    assert "certificate" in describe_failure(hub, catalog)


@pytest.mark.parametrize(("configured", "expected"), [(10, 60), (300, 300), (10**10, 3600)])
def test_download_timeouts_allow_slow_hub(hub, monkeypatch, configured, expected):
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        monkeypatch.setattr(huggingface_hub.constants, name, configured)
    timeouts = set()
    huggingface_hub.get_session().event_hooks["request"].append(
        lambda request: timeouts.add(request.extensions["timeout"]["read"])
    )

    assert (download_content(hub), timeouts) == (CONTENT, {expected})


def test_download_times_out_when_hub_never_answers(hub, catalog, monkeypatch):
    release = threading.Event()
    hub.before_response = release.wait
    monkeypatch.setattr(hub_client, "MIN_TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 0)

    try:
        assert "not working at the moment" in describe_failure(hub, catalog)
    finally:
        release.set()


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_download_uses_socks_proxy(hub, socks_proxy, scheme):
    config.STARTUP_PROXIES.update(all=f"{scheme}://{socks_proxy}", no="fe80::/10")
    hub.stop_listening()  # only the proxy can answer

    assert download_content(hub) == CONTENT


def test_download_uses_http_proxy_without_scheme(hub):
    config.STARTUP_PROXIES["http"] = hub.url.removeprefix("http://")

    assert download_content(hub) == CONTENT
    # A request to a proxy has an absolute URL.
    assert all(path.startswith(hub.url) for _, path in hub.requests)


@pytest.mark.parametrize("no_proxy", ["*", "fe80::/10, 127.0.0.1"])
def test_download_bypasses_proxy_for_no_proxy_host(hub, closed_address, no_proxy):
    config.STARTUP_PROXIES.update(all=f"socks5://{closed_address}", no=no_proxy)

    assert download_content(hub) == CONTENT


@pytest.mark.parametrize("scheme", ["socks5", "socks", "http", "socks4"])
def test_download_names_unusable_proxy(hub, catalog, closed_address, scheme):
    config.STARTUP_PROXIES["all"] = f"{scheme}://{closed_address}"

    assert "proxy" in describe_failure(hub, catalog)
    assert hub.requests == []

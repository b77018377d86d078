"""HTTP access to the model hub: the proxy, retries, and translation of failures to ModelError."""

import logging
import ssl
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from socksio import SOCKSError

from storyforge import config
from storyforge.errors import ModelError
from storyforge.models.registry import HubFile

# The hub client's default is 10 s, which a slow link or a cold mirror exceeds.
MIN_TIMEOUT_SECONDS = 60
# A selector raises OverflowError on a timeout of over 24 days, which some set to mean "none".
MAX_TIMEOUT_SECONDS = 3600
RETRY_DELAYS_SECONDS: tuple[float, ...] = (1, 2, 4, 8, 16)
MAX_RETRY_AFTER_SECONDS = 60
TRANSIENT_ERROR_KEYS = frozenset({"hub-unavailable", "hub-rate-limited", "download-broken"})
REFUSAL_ERROR_KEYS = frozenset({"hub-denied", "model-refused"})


def find_proxy_url() -> str | None:
    """Return the proxy for the hub's endpoint. httpx2 itself rejects some common spellings."""
    endpoint, proxies = httpx2.URL(hub.constants.ENDPOINT), config.STARTUP_PROXIES
    proxy_url = proxies.get(endpoint.scheme) or proxies.get("all")
    is_bypassed = urllib.request.proxy_bypass_environment(  # type: ignore[attr-defined]
        endpoint.netloc.decode(), proxies
    )
    if not proxy_url or is_bypassed:
        return None
    if "://" not in proxy_url:
        return f"http://{proxy_url}"
    return proxy_url.replace("socks://", "socks5h://", 1)


def _create_client() -> httpx2.Client:
    try:
        transport = httpx2.HTTPTransport(proxy=find_proxy_url())
    except (ValueError, httpx2.InvalidURL) as error:
        raise ModelError("proxy-failed") from error
    return httpx2.Client(transport=transport, follow_redirects=True)


hub.set_client_factory(_create_client)
# With telemetry on, the client makes an extra request and describes this machine in its headers.
hub.constants.HF_HUB_DISABLE_TELEMETRY = True
# Failures reach the user as a ModelError, so the client's warnings would only repeat them.
hub.logging.set_verbosity(logging.ERROR)


def fetch_metadata(file: HubFile) -> hub.HfFileMetadata:
    if hub.is_offline_mode():
        raise ModelError("no-network")

    def request_metadata() -> hub.HfFileMetadata:
        with _translate_errors(file, connect_error_key="no-network"):
            return hub.get_hf_file_metadata(
                hub.hf_hub_url(file.repo, file.name, revision=file.revision),
                token=False,
                timeout=_clamp_timeout(hub.constants.HF_HUB_ETAG_TIMEOUT),
            )

    metadata = retry_transient_errors(request_metadata)
    if metadata.etag is None:  # a captive portal or a content filter answered
        raise ModelError("hub-denied", repo=file.repo, file=file.name)
    return metadata


@contextmanager
def open_stream(file: HubFile, offset: int) -> Iterator[httpx2.Response]:
    """Request `file` from `offset`. A server that ignores the range answers 200, not 206."""
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with (
        _translate_errors(file, connect_error_key="download-broken"),
        hub.get_session().stream(
            "GET",
            hub.hf_hub_url(file.repo, file.name, revision=file.revision),
            headers=headers,
            timeout=_clamp_timeout(hub.constants.HF_HUB_DOWNLOAD_TIMEOUT),
        ) as response,
    ):
        yield response.raise_for_status()


def retry_transient_errors[T](
    operation: Callable[[], T], get_byte_count: Callable[[], int] = lambda: 0
) -> T:
    """Retry `operation`. The backoff resets when `get_byte_count` reaches a new maximum."""
    max_byte_count, delays = get_byte_count(), iter(RETRY_DELAYS_SECONDS)
    while True:
        try:
            return operation()
        except ModelError as error:
            if get_byte_count() > max_byte_count:
                max_byte_count, delays = get_byte_count(), iter(RETRY_DELAYS_SECONDS)
            if error.key not in TRANSIENT_ERROR_KEYS or (delay := next(delays, None)) is None:
                raise
            time.sleep(max(delay, _get_retry_after_seconds(error.__cause__)))


def _clamp_timeout(seconds: float) -> float:
    return min(max(seconds, MIN_TIMEOUT_SECONDS), MAX_TIMEOUT_SECONDS)


def _get_retry_after_seconds(error: BaseException | None) -> int:
    if not isinstance(error, httpx2.HTTPStatusError | HfHubHTTPError):
        return 0
    header = error.response.headers.get("Retry-After", "")
    return min(int(header), MAX_RETRY_AFTER_SECONDS) if header.isdecimal() else 0


@contextmanager
def _translate_errors(file: HubFile, *, connect_error_key: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError as error:
        raise ModelError("model-refused", repo=file.repo, file=file.name) from error
    except (httpx2.HTTPStatusError, HfHubHTTPError) as error:
        key = _classify_status(error.response.status_code)
        raise ModelError(key, repo=file.repo, file=file.name) from error
    except (httpx2.ProxyError, SOCKSError) as error:
        raise ModelError("proxy-failed") from error
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        if _is_certificate_error(error):
            raise ModelError("hub-untrusted") from error
        is_proxy_down = connect_error_key == "no-network" and find_proxy_url()
        raise ModelError("proxy-failed" if is_proxy_down else connect_error_key) from error
    except httpx2.TimeoutException as error:
        raise ModelError("hub-unavailable") from error
    except httpx2.HTTPError as error:
        raise ModelError("download-broken") from error


def _classify_status(status_code: int) -> str:
    match status_code:
        case HTTPStatus.TOO_MANY_REQUESTS:
            return "hub-rate-limited"
        case HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            return "proxy-failed"
        # Without a token, the hub answers 401 for a repository that does not exist.
        case HTTPStatus.UNAUTHORIZED | HTTPStatus.NOT_FOUND:
            return "model-refused"
        case HTTPStatus.FORBIDDEN | HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS:
            return "hub-denied"
        case _:
            return "hub-unavailable"


def _is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None

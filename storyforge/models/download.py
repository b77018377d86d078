"""Resumable, verified downloads of a model's files.

The transfer uses plain HTTP range requests. `hf_hub_download` discards a partial file between
runs, and fails where the Xet protocol's hosts are blocked.
"""

from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path

from storyforge.errors import ModelError
from storyforge.models.hub_client import (
    REFUSAL_ERROR_KEYS,
    fetch_metadata,
    open_stream,
    retry_transient_errors,
)
from storyforge.models.progress import ProgressTracker
from storyforge.models.registry import Converter, HubFile, ModelSource
from storyforge.models.verification import compute_sha256

SHA256_HEX_LENGTH = 64
# A conversion holds the weights, their unquantized GGUF and its output at the same time.
CONVERSION_SPACE_FACTOR = 2.4


@dataclass(frozen=True, slots=True)
class Transfer:
    """`file` has the revision, hash and size that the hub reported, unless they are pinned."""

    file: HubFile
    path: Path

    def count_bytes(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


@dataclass(frozen=True, slots=True)
class DownloadPlan:
    """The files to download into `directory`. `convert` is None if the only file is the model."""

    directory: Path
    transfers: tuple[Transfer, ...]
    convert: Converter | None = None

    @property
    def total_bytes(self) -> int:
        return sum(transfer.file.size or 0 for transfer in self.transfers)

    def estimate_required_space(self) -> float:
        """Return the peak disk usage in bytes, less what an earlier run left in `directory`."""
        existing_bytes = sum(path.stat().st_size for path in self.directory.rglob("*"))
        return self.total_bytes * (CONVERSION_SPACE_FACTOR if self.convert else 1) - existing_bytes


def plan_download(source: ModelSource, directory: Path) -> DownloadPlan:
    """Plan to download the published GGUF or, if the hub refuses it, the weights."""
    if source.gguf:
        try:
            transfer = Transfer(_resolve_file(source.gguf), directory / "download.gguf")
            return DownloadPlan(directory, (transfer,))
        except ModelError as error:
            if error.key not in REFUSAL_ERROR_KEYS or not source.weights:
                raise
    transfers = (Transfer(_resolve_file(file), directory / file.name) for file in source.weights)
    return DownloadPlan(directory, tuple(transfers), source.convert)


def download_file(transfer: Transfer, tracker: ProgressTracker) -> str:
    """Complete `transfer.path` from its current length, verify it, and return its SHA-256."""
    is_resumed = transfer.count_bytes() > 0
    transfer.path.parent.mkdir(parents=True, exist_ok=True)
    retry_transient_errors(lambda: _append_remainder(transfer, tracker), transfer.count_bytes)
    sha256 = compute_sha256(transfer.path)
    if transfer.file.sha256 in (sha256, None):
        return sha256
    transfer.path.unlink()
    if is_resumed:  # the earlier run's bytes may be corrupt, or of another revision
        return download_file(transfer, tracker)
    raise ModelError("download-broken")


def _resolve_file(file: HubFile) -> HubFile:
    metadata = fetch_metadata(file)
    # The ETag of a large file is its SHA-256.
    etag_sha256 = metadata.etag if len(metadata.etag or "") == SHA256_HEX_LENGTH else None
    return replace(
        file,
        revision=file.revision or metadata.commit_hash,
        sha256=file.sha256 or etag_sha256,
        size=file.size or metadata.size,
    )


def _append_remainder(transfer: Transfer, tracker: ProgressTracker) -> None:
    expected_size, offset = transfer.file.size, transfer.count_bytes()
    if offset == expected_size and transfer.path.exists():
        return
    if offset > (expected_size or 0):
        offset = 0
    with open_stream(transfer.file, offset) as response:
        mode = "ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb"
        with transfer.path.open(mode) as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                output.flush()  # a killed process keeps every byte that it has reported
                tracker.update(transfer, output.tell())
                if expected_size and output.tell() > expected_size:
                    break  # the hash check rejects it, and an endless body cannot fill the disk
    if transfer.count_bytes() < (expected_size or 0):
        raise ModelError("download-broken")

"""Downloads and converts models, and moves them into the store once they are complete."""

import errno
import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from storyforge.errors import ModelError
from storyforge.models.download import DownloadPlan, download_file, plan_download
from storyforge.models.layout import get_partial_directory
from storyforge.models.progress import ProgressCallback, ProgressTracker
from storyforge.models.registry import ModelSource
from storyforge.models.verification import compute_sha256, write_marker

RESERVED_DISK_BYTES = 100_000_000


def install_models(
    sources_by_path: dict[Path, ModelSource],
    models_directory: Path,
    report_progress: ProgressCallback,
    *,
    download_only: bool,
) -> None:
    """Install each source at its path. The caller holds the lock of each path."""
    plans = {
        path: plan_download(source, get_partial_directory(path))
        for path, source in sources_by_path.items()
    }
    transfers = [transfer for plan in plans.values() for transfer in plan.transfers]
    with _require_disk_space(list(plans.values()), models_directory):
        tracker = ProgressTracker(
            {transfer: transfer.count_bytes() for transfer in transfers},
            sum(plan.total_bytes for plan in plans.values()),
            report_progress,
        )
        for path, plan in plans.items():
            hashes = [download_file(transfer, tracker) for transfer in plan.transfers]
            if plan.convert is None:
                _commit_model(plan.transfers[0].path, hashes[0], path)
        for path, plan in plans.items():
            if plan.convert and not download_only:
                tracker.report_conversion()
                output_path = plan.directory / "converted.gguf"
                try:
                    plan.convert(plan.directory, output_path)
                except (ImportError, RuntimeError) as error:  # llama.cpp's library did not load
                    raise ModelError("engine-missing") from error
                _commit_model(output_path, compute_sha256(output_path), path)


@contextmanager
def _require_disk_space(plans: Sequence[DownloadPlan], directory: Path) -> Iterator[None]:
    """Raise `disk-short` before the body if `plans` cannot fit, or if the disk fills during it."""

    def count_missing_bytes() -> float:
        required_bytes = RESERVED_DISK_BYTES + sum(plan.estimate_required_space() for plan in plans)
        return required_bytes - shutil.disk_usage(directory).free

    def create_error() -> ModelError:
        gigabytes = max(1, math.ceil(count_missing_bytes() / 1e9))
        return ModelError("disk-short", gigabytes=gigabytes, path=directory)

    if count_missing_bytes() > 0:
        raise create_error()
    try:
        yield
    except OSError as error:
        # NumPy and llama.cpp report a failed write without an errno.
        if error.errno == errno.ENOSPC or (error.errno is None and count_missing_bytes() > 0):
            raise create_error() from error
        raise


def _commit_model(partial_path: Path, sha256: str, model_path: Path) -> None:
    partial_path.replace(model_path)
    write_marker(model_path, sha256)
    shutil.rmtree(partial_path.parent, ignore_errors=True)

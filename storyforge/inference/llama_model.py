"""Loads a GGUF's weights with llama.cpp, and diagnoses a failed load."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import llama_cpp

from storyforge.errors import ModelError

# llama.cpp returns NULL for every failure, and gives the cause only in its log.
OUT_OF_MEMORY_PATTERN = re.compile(r"(?:unable|failed) to allocate|bad_alloc|insufficient memory")
UNSUPPORTED_PATTERN = re.compile(r"unknown (?:model architecture|pre-tokenizer type): '.*?'")
IO_ERROR_PATTERN = re.compile(r"(?:failed to open|read error).*")

_log_buffers: list[list[str]] = []


def _handle_log_message(_level: int, message: bytes, _user_data: object) -> None:
    for buffer in _log_buffers:
        buffer.append(message.decode(errors="replace"))


# Module-level, because llama.cpp keeps the pointer for the life of the process.
_LOG_CALLBACK = llama_cpp.llama_log_callback(_handle_log_message)


@contextmanager
def _capture_log() -> Iterator[list[str]]:
    llama_cpp.llama_log_set(_LOG_CALLBACK, ctypes.c_void_p(0))
    buffer: list[str] = []
    _log_buffers.append(buffer)
    try:
        yield buffer
    finally:
        _log_buffers.remove(buffer)


def diagnose_load_failure(path: Path, log: str) -> ModelError:
    if OUT_OF_MEMORY_PATTERN.search(log):
        return ModelError("memory-short")
    if match := UNSUPPORTED_PATTERN.search(log):
        return ModelError("model-unsupported", path=path, why=match[0])
    if match := IO_ERROR_PATTERN.search(log):
        return ModelError("model-io", path=path, why=match[0])
    return ModelError("model-unreadable", path=path)


def load_llama_model(path: Path) -> llama_cpp.llama_model_p:
    """The caller frees the result with `llama_model_free`."""
    llama_cpp.llama_backend_init()
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers = 0
    # Weights are repacked for the CPU, so a memory-mapped file would be resident twice.
    parameters.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
    # As GCC compiles them, the kernels for Intel's AMX raise an illegal-instruction fault.
    parameters.use_extra_bufts = b"AMX" not in llama_cpp.llama_print_system_info()
    with _capture_log() as log:
        model: llama_cpp.llama_model_p | None = llama_cpp.llama_model_load_from_file(
            str(path).encode(), parameters
        )
    if model is None:
        raise diagnose_load_failure(path, "".join(log))
    return model


def read_architecture(model: llama_cpp.llama_model_p) -> str:
    buffer = ctypes.create_string_buffer(64)
    llama_cpp.llama_model_meta_val_str(model, b"general.architecture", buffer, len(buffer))
    return buffer.value.decode()

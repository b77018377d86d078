"""Reads safetensors files and writes GGUF files, for both converters."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray


def read_tensors[T: np.generic](
    path: Path, type_name: str, item_type: type[T]
) -> Iterator[tuple[str, NDArray[T]]]:
    """Memory-map each tensor whose safetensors dtype is `type_name`, as `item_type`.

    The safetensors library cannot load BF16 into NumPy.
    """
    content = np.memmap(path, dtype=np.uint8, mode="r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    for name, entry in json.loads(content[8:data_start].tobytes()).items():
        if entry.get("dtype") == type_name:
            start, end = (data_start + offset for offset in entry["data_offsets"])
            yield name, content[start:end].view(item_type).reshape(entry["shape"])


@contextmanager
def write_gguf(output_path: Path, architecture: str) -> Iterator[gguf.GGUFWriter]:
    """Yield a writer, then write the metadata and the tensors that the body added to it."""
    with closing(gguf.GGUFWriter(output_path, architecture)) as writer:
        yield writer
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()

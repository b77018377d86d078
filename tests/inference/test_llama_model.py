import gguf
import pytest

from storyforge.errors import ModelError
from storyforge.inference.llama_model import diagnose_load_failure, load_llama_model


@pytest.mark.parametrize(
    ("system_info", "expected_repacking"), [(b"AVX2 = 1", True), (b"AMX_INT8 = 1", False)]
)
def test_load_llama_model_disables_amx_kernels(
    monkeypatch, tmp_path, system_info, expected_repacking
):
    calls = []
    monkeypatch.setattr("llama_cpp.llama_print_system_info", lambda: system_info)
    monkeypatch.setattr("llama_cpp.llama_model_load_from_file", lambda _, p: calls.append(p))
    with pytest.raises(ModelError):
        load_llama_model(tmp_path)
    assert [parameters.use_extra_bufts for parameters in calls] == [expected_repacking]


def test_load_llama_model_names_unknown_architecture(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "new.gguf", "future9")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    with pytest.raises(ModelError, match="model-unsupported") as raised:
        load_llama_model(tmp_path / "new.gguf")

    assert "future9" in raised.value.details["why"]


def test_load_llama_model_names_file_that_cannot_be_opened(tmp_path):
    with pytest.raises(ModelError, match="model-io"):
        load_llama_model(tmp_path / "missing.gguf")


def test_diagnose_load_failure_reports_failed_allocation_as_memory(tmp_path):
    log = "error loading model: unable to allocate CPU_REPACK buffer"
    assert diagnose_load_failure(tmp_path, log).key == "memory-short"

"""No processor here need have AMX: ggml reaches it only through its extra buffer types."""

import ctypes

import pytest

from deskhand_models.local import backends, weights
from deskhand_models.local.backends import llama_cpp


@pytest.mark.parametrize(("features", "used"), [(("AVX2",), True), (("AVX2", "AMX_INT8"), False)])
def test_a_build_with_amx_loads_with_no_extra_buffers(tiny_qwen, monkeypatch, features, used):
    asked, load = [], llama_cpp.llama_model_load_from_file

    def recording(path, settings):
        asked.append(settings.use_extra_bufts)
        return load(path, settings)

    monkeypatch.setattr(weights, "cpu_features", lambda: features)
    monkeypatch.setattr(llama_cpp, "llama_model_load_from_file", recording)
    weights.Weights(tiny_qwen).close()
    assert asked == [used]


def test_llama_cpp_then_considers_no_extra_buffer(converted, monkeypatch):
    def log_of_a_load(*features):
        lines = []
        listener = llama_cpp.llama_log_callback(lambda _level, text, _data: lines.append(text))
        monkeypatch.setattr(weights, "cpu_features", lambda: features)
        llama_cpp.llama_log_set(listener, ctypes.c_void_p())
        try:
            weights.Weights(converted.path(converted.resolve("smollm2-360m"))).close()
        finally:
            llama_cpp.llama_log_set(backends._SILENCE, ctypes.c_void_p())
        return b"".join(lines)

    assert b"REPACK" in log_of_a_load("AVX2")
    assert b"REPACK" not in log_of_a_load("AVX2", "AMX_INT8")

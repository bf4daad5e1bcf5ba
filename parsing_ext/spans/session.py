"""Opening a stored ONNX graph."""

import os
from typing import Any

# ONNX lets a tensor name a file to be read from, under the key "location". The byte before the
# key ends its length, in any of the ways that protobuf can write 8.
_NAMES_A_FILE = (b"\x08location", b"\x00location")


def open_session(graph: bytes) -> Any:
    if any(key in graph for key in _NAMES_A_FILE):
        raise ValueError("its network refers to another file")
    if b"ort_config" in graph:  # it replaces our options under ORT_LOAD_CONFIG_FROM_MODEL=1
        raise ValueError("its network sets options of ONNX Runtime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case it was imported before us
    options = onnxruntime.SessionOptions()
    # With one thread there is no pool to lose in a fork; callers run sentences in parallel.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # it would keep the longest sentence's memory for good
    options.log_severity_level = 4  # errors reach us as exceptions
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )

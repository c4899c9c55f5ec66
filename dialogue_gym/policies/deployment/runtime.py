"""Opening an ONNX model so that it is known to be whole, and can do arithmetic and nothing else."""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from dialogue_gym.errors import InputError, needs_extra

# ONNX Runtime's builds report their use to its makers, unless this is set before it is loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

with needs_extra("onnx"):
    import onnx
    import onnxruntime

CHECKSUM_KEY = "dialogue_gym.sha256"
_STANDARD_DOMAINS = ("", "ai.onnx")
_MOST_PARTS = 1_000_000


def file_content(model: onnx.ModelProto) -> bytes:
    """The model, and then a metadata entry with the checksum of all before it. Protobuf reads the two as one."""
    for part in _parts(model):
        if isinstance(part, onnx.NodeProto | onnx.GraphProto | onnx.ValueInfoProto | onnx.TensorProto):
            del part.metadata_props[:]  # the exporter's notes quote source code and the paths of this machine
    body = model.SerializeToString()
    return body + _checksum_entry(body)


def parse_model(content: bytes, source: str) -> onnx.ModelProto:
    """ONNX lets a model load weights and native code from other files, and loop for ever. Such a one is refused."""
    try:
        model = onnx.load_model_from_string(content)
    except Exception:  # protobuf's own errors
        raise InputError(f"{source}: damaged, or not an ONNX file") from None
    is_checked = any(entry.key == CHECKSUM_KEY for entry in model.metadata_props)
    if is_checked and not content.endswith(_checksum_entry(content[: -len(_checksum_entry(b""))])):
        raise InputError(f"{source}: damaged, or changed since it was exported, as its checksum does not match")
    for count, part in enumerate(_parts(model)):
        if count > _MOST_PARTS:
            raise InputError(f"{source}: its network has more than {_MOST_PARTS:,} parts")
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location != part.DEFAULT):
            raise InputError(f"{source}: it keeps weights in another file, but an exported policy stands alone")
        if isinstance(part, onnx.TensorProto) and not is_checked and _holds_nan(part):
            raise InputError(f"{source}: damaged, as some of its weights are not numbers")
        if isinstance(part, onnx.NodeProto) and (part.domain not in _STANDARD_DOMAINS or part.op_type == "Loop"):
            raise InputError(f"{source}: an exported policy cannot use the operator {part.op_type}")
    return model


def open_session(content: bytes, source: str) -> Any:
    """On one thread of the CPU, as the networks are small."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.log_severity_level = 4  # errors are raised, so they need not be printed too
    settings.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(content, settings, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception as error:  # its errors share no other class
        raise InputError(f"{source}: ONNX Runtime cannot load its network: {error}") from None


def _checksum_entry(body: bytes) -> bytes:
    entry = onnx.StringStringEntryProto(key=CHECKSUM_KEY, value=hashlib.sha256(body).hexdigest())
    return onnx.ModelProto(metadata_props=[entry]).SerializeToString()


def _holds_nan(tensor: onnx.TensorProto) -> bool:
    raw = tensor.raw_data
    return tensor.data_type == tensor.FLOAT and bool(np.isnan(np.frombuffer(raw, "<f4", len(raw) // 4)).any())


def _parts(message: Any) -> Iterator[Any]:
    """Every message within this one, however deep."""
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield part
                yield from _parts(part)

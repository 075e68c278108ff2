"""This module encodes and decodes a reader's state. The state holds log text, so it is redacted too."""

from typing import Any

import msgspec
from msgspec import Struct, field

from traintail.classify.redact import redact
from traintail.parse.framing import Framer
from traintail.parse.state import AssemblerState
from traintail.reader.state import BlockState, CollectorState, ProgressState, RecoveryState


class ReaderState(Struct, omit_defaults=True):
    """This is all that a reader stores. A new field needs a default, so that stored states still load."""

    framer: Framer
    blocks: BlockState
    lines_reported: int = 0
    bytes_read: int = 0
    last_at: float = 0.0
    idle_stage: int = 0  # This counts the quiet waits that have passed since the last data.
    progress: ProgressState = field(default_factory=ProgressState)

    @classmethod
    def new(cls) -> "ReaderState":
        return cls(Framer(), BlockState(AssemblerState(), CollectorState(), RecoveryState()))


def encode(state: ReaderState) -> bytes:
    return msgspec.msgpack.encode(_redacted(msgspec.to_builtins(state, builtin_types=(bytes,))))


def decode(snapshot: bytes) -> ReaderState:
    return msgspec.msgpack.decode(snapshot, type=ReaderState)


def _redacted(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, bytes):
        return redact(value.decode("latin-1")).encode("latin-1")
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(item) for item in value]
    return value

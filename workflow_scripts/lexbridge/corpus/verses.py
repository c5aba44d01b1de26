"""Former names, until their callers have moved to `corpus.segments`."""

from lexbridge.corpus.segments import read_segments as read_verses
from lexbridge.corpus.segments import read_tokens
from lexbridge.corpus.segments import write_segments as write_verses

__all__ = ["read_tokens", "read_verses", "write_verses"]

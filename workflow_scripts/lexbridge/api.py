"""The Python interface. docs/python.md describes it; everything else in the package is private."""

from lexbridge.errors import LexbridgeError
from lexbridge.tasks.adapt import adapt
from lexbridge.tasks.align import align
from lexbridge.tasks.bli import bli
from lexbridge.tasks.embed import embed
from lexbridge.tasks.export import export
from lexbridge.tasks.project import project
from lexbridge.tasks.stored_lexicon import Lexicon
from lexbridge.tasks.translate import translate

__all__ = [
    "LexbridgeError",
    "Lexicon",
    "adapt",
    "align",
    "bli",
    "embed",
    "export",
    "project",
    "translate",
]

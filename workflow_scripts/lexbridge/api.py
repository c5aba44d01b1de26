"""The Python interface. docs/python.md describes it; everything else in the package is private."""

from lexbridge.errors import LexbridgeError
from lexbridge.pipelines.adapt import adapt
from lexbridge.pipelines.align import align
from lexbridge.pipelines.bitext import bitext
from lexbridge.pipelines.check import check
from lexbridge.pipelines.embed import embed
from lexbridge.pipelines.export import export
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.pipelines.translate import translate, translate_file
from lexbridge.pipelines.vector_files import bli, project

__all__ = [
    "LexbridgeError",
    "Lexicon",
    "adapt",
    "align",
    "bitext",
    "bli",
    "check",
    "embed",
    "export",
    "project",
    "translate",
    "translate_file",
]

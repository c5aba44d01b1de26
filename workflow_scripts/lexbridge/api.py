"""The Python interface. docs/python.md describes it; everything else in the package is private."""

from lexbridge.commands.adapt import adapt
from lexbridge.commands.bli import bli
from lexbridge.commands.embed import embed
from lexbridge.commands.lexicon import Lexicon
from lexbridge.commands.project import project
from lexbridge.commands.translate import translate
from lexbridge.errors import LexbridgeError

__all__ = ["LexbridgeError", "Lexicon", "adapt", "bli", "embed", "project", "translate"]

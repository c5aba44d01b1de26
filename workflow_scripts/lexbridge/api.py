"""The Python interface. docs/python.md describes it; everything else in the package is private."""

from lexbridge.commands.adapt import adapt
from lexbridge.commands.bli import bli
from lexbridge.commands.project import project
from lexbridge.commands.translate import translate
from lexbridge.errors import LexbridgeError

__all__ = ["LexbridgeError", "adapt", "bli", "project", "translate"]

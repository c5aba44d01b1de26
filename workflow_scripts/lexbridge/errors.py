"""The errors that reach a user as a message rather than a traceback."""

import difflib
from collections.abc import Collection, Sequence
from importlib.util import find_spec


class LexbridgeError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


class ConfigError(LexbridgeError):
    def __init__(self, where: Sequence[object], problem: str) -> None:
        place = f" at `{'.'.join(map(str, where))}`" if where else ""
        super().__init__(f"Config error{place}: {problem}")


def choices(name: str, known: Collection[str]) -> str:
    """The sentence that follows the refusal of a name."""
    if close := difflib.get_close_matches(name, known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}." if known else "There is none to choose from."


def some(items: Sequence[str], most: int) -> str:
    """For a message: the first so many, and a count of the others."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def require_packages(purpose: str, *packages: str) -> None:
    """Stop before any work that an install from envs/dictionary.txt couldn't finish."""
    if missing := [package for package in packages if not find_spec(package)]:
        raise LexbridgeError(
            f"{purpose} needs {', '.join(missing)}, which this install lacks. For the full "
            "install, run `pip install .` in a clone of lexbridge."
        )

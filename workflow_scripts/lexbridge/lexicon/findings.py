"""What `check` reports."""

from dataclasses import dataclass
from typing import NamedTuple

# A breach breaks a rule. A hint is only unusual for the text.
BREACHES = FORBIDDEN, PLACEHOLDER, NUMBER, MISSING = "forbidden", "placeholder", "number", "missing"
NAME, RENDERING, OMITTED, ADDED, SPELLING = "name", "rendering", "omitted", "added", "spelling"
CONVERSION = "conversion"

COLUMNS = "ref", "kind", "source", "expected", "found"  # and then the two texts


@dataclass(frozen=True, slots=True)
class Finding:
    """A place to look at. `source` is the term, word, number or placeholder in question."""

    ref: str
    kind: str
    source: str
    expected: str
    found: str  # what stands in its place, if anything does
    source_text: str
    target_text: str

    @property
    def is_breach(self) -> bool:
        return self.kind in BREACHES

    @property
    def cells(self) -> tuple[str, ...]:
        """Under COLUMNS and the two languages."""
        fault = self.kind, self.source, self.expected, self.found
        return self.ref, *fault, self.source_text, self.target_text


class Fault(NamedTuple):
    """A finding in a numbered sentence pair."""

    sentence: int
    kind: str
    source: str
    expected: str
    found: str
    surprise: float = 0.0  # in nats; it orders the hints, and the breaches of one kind

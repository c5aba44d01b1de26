"""eflomal (Östling and Tiedemann 2016), the peer that our aligner is compared with.

It is under the GPL, so it is an extra, and only comparisons use it.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import values
from lexbridge.corpus.lines import own_lines
from lexbridge.corpus.sentences import Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.formats.pharaoh import Links, parse_links
from lexbridge.lexicon.features import Language


def eflomal_links(sides: Sequence[Sentences]) -> Iterator[tuple[Links, Links]]:
    """Each sentence pair's forward and reverse links, at eflomal's default settings."""
    try:
        import eflomal
    except ImportError as error:
        raise LexbridgeError("This comparison needs lexbridge's extra `eflomal`.") from error
    texts = [[" ".join(map(str, ids.tolist())) + "\n" for ids in side.split()] for side in sides]
    with tempfile.TemporaryDirectory() as folder:
        forward, reverse = Path(folder) / "forward", Path(folder) / "reverse"
        eflomal.Aligner().align(*texts, str(forward), str(reverse), quiet=True)
        for lines in zip(own_lines(forward), own_lines(reverse), strict=True):
            yield parse_links(lines[0]), parse_links(lines[1])


def eflomal_lexicon(sides: Sequence[Sentences], languages: Sequence[Language]) -> csr_array:
    """Links that both directions find, over co-occurrences plus 20 (Shi et al. 2021)."""
    found = [
        (first[i], second[j])
        for first, second, (forward, reverse) in zip(
            sides[0].split(), sides[1].split(), eflomal_links(sides), strict=True
        )
        for i, j in forward & reverse
    ]
    one, other = languages
    shape = len(one.spellings), len(other.spellings)
    places = tuple(np.array(found, dtype=int).reshape(-1, 2).T)
    links = csr_array((np.ones(len(found), np.float32), places), shape).tocoo()
    met = values(csr_array(one.occurrences @ other.occurrences.T), links.row, links.col)
    return csr_array((links.data / (met + 20), links.coords), shape)[: one.listed, : other.listed]

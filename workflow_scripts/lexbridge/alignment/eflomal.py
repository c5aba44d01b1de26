"""eflomal (Östling and Tiedemann 2016), the peer that our aligner is compared with.

It gets the help that ours has: words cut to stems, and a prior for those that are spelt alike. It
is under the GPL, so it is an extra, and only comparisons use it.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext, Grid
from lexbridge.alignment.emissions import alike_words
from lexbridge.alignment.spelling import Spellings, group_numbers, head
from lexbridge.corpus.sentences import Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import Links, parse_links
from lexbridge.settings.methods import AlignerSettings

PREFIXES = (4, 5)  # the lengths to choose from on dev data

_LEAST_PRIOR = 0.1
_FOR_STEMS = AlignerSettings(unordered_rounds=2, ordered_rounds=1)


def eflomal_links(
    sides: Sequence[Sentences], spellings: Sequence[Spellings], prefix: int | None
) -> list[tuple[Links, Links]]:
    """Each sentence pair's forward and reverse links.

    Words are cut to `prefix` letters or, if that is None, to the stems that our aligner learns.
    """
    try:
        import eflomal
    except ImportError as error:
        raise LexbridgeError("This comparison needs lexbridge's extra `eflomal`.") from error
    if prefix is None:
        stems = list(Aligner.train(Bitext(sides, spellings), _FOR_STEMS).stems)
    else:
        stems = [[head(word.lower(), prefix) for word in side.words] for side in spellings]
    groups = list(map(group_numbers, stems))
    texts = [
        [" ".join(map(str, numbers[ids].tolist())) + "\n" for ids in side.split()]
        for side, numbers in zip(sides, groups, strict=True)
    ]
    priors = [
        f"LEX\t{first}\t{second}\t{weight:.4f}\n"
        for (first, second), weight in _priors(sides, spellings, stems, groups).items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder) / "forward", Path(folder) / "reverse"
        eflomal.Aligner().align(*texts, *map(str, paths), priors_input=priors, quiet=True)
        forward, reverse = (map(parse_links, p.read_text("ascii").splitlines()) for p in paths)
        return list(zip(forward, reverse, strict=True))


def link_counts(
    sides: Sequence[Sentences], spellings: Sequence[Spellings], prefix: int | None
) -> csr_array:
    """[first words, second words]: how often both directions link the two."""
    both = eflomal_links(sides, spellings, prefix)
    found = [
        (first[i], second[j])
        for first, second, (forward, reverse) in zip(
            sides[0].split(), sides[1].split(), both, strict=True
        )
        for i, j in forward & reverse
    ]
    places = tuple(np.array(found, dtype=int).reshape(-1, 2).T)
    return csr_array((np.ones(len(found), np.float32), places), tuple(map(len, spellings)))


def _priors(
    sides: Sequence[Sentences],
    spellings: Sequence[Spellings],
    stems: Sequence[Sequence[str]],
    groups: Sequence[np.ndarray],
) -> dict[tuple[int, int], float]:
    """One link for equal stems, and otherwise as much as ours gives their most alike words."""
    alike = alike_words(Grid(sides), spellings, 1).tocoo()
    order = np.argsort(alike.data)
    order = order[alike.data[order] >= _LEAST_PRIOR]
    pairs = zip(
        groups[0][alike.row[order]].tolist(), groups[1][alike.col[order]].tolist(), strict=True
    )
    ours, theirs = (
        dict(zip(s, g.tolist(), strict=True)) for s, g in zip(stems, groups, strict=True)
    )
    equal = {(number, theirs[stem]): 1.0 for stem, number in ours.items() if stem in theirs}
    return dict(zip(pairs, alike.data[order].tolist(), strict=True)) | equal

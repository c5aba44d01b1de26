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
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.spelling import group_numbers, head
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import Links, parse_links
from lexbridge.settings.methods import AlignerSettings
from lexbridge.sparse import indicator

PREFIXES = (4, 5)  # the lengths to choose from on dev data

_LEAST_PRIOR = 0.1
_FOR_STEMS = AlignerSettings(unordered_rounds=2, ordered_rounds=1)


def eflomal_links(text: Bitext, prefix: int | None) -> list[tuple[Links, Links]]:
    """Each sentence pair's forward and reverse links.

    Words are cut to `prefix` letters or, if that is None, to the stems that our aligner learns.
    """
    try:
        import eflomal
    except ImportError as error:
        raise LexbridgeError("This comparison needs lexbridge's extra `eflomal`.") from error
    if prefix is None:
        stems = list(Aligner.train(text, _FOR_STEMS).stems)
    else:
        stems = [[head(word.lower(), prefix) for word in side.words] for side in text.spellings]
    groups = list(map(group_numbers, stems))
    texts = [
        [" ".join(map(str, numbers[ids].tolist())) + "\n" for ids in side.split()]
        for side, numbers in zip(text.sides, groups, strict=True)
    ]
    priors = [
        f"LEX\t{first}\t{second}\t{weight:.4f}\n"
        for (first, second), weight in _priors(text, stems, groups).items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder) / "forward", Path(folder) / "reverse"
        eflomal.Aligner().align(*texts, *map(str, paths), priors_input=priors, quiet=True)
        forward, reverse = (map(parse_links, p.read_text("ascii").splitlines()) for p in paths)
        return list(zip(forward, reverse, strict=True))


def link_counts(text: Bitext, prefix: int | None) -> csr_array:
    """[first words, second words]: how often both directions link the two."""
    sources, targets = (side.split() for side in text.sides)
    directions, cells = eflomal_links(text, prefix), []
    for source, target, (forward, reverse) in zip(sources, targets, directions, strict=True):
        cells += [(source[i], target[j]) for i, j in forward & reverse]
    return indicator(cells, text.shape)


def _priors(
    text: Bitext, stems: Sequence[Sequence[str]], groups: Sequence[np.ndarray]
) -> dict[tuple[int, int], float]:
    """One link for equal stems, and otherwise as much as ours gives their most alike words."""
    alike = text.alike_words().tocoo()
    order = np.argsort(alike.data)  # so that the highest for two stems comes last, and stays
    order = order[alike.data[order] >= _LEAST_PRIOR]
    rows, columns = groups[0][alike.row[order]].tolist(), groups[1][alike.col[order]].tolist()
    priors = dict(zip(zip(rows, columns, strict=True), alike.data[order].tolist(), strict=True))
    source, target = (dict(zip(stems[n], groups[n].tolist(), strict=True)) for n in (0, 1))
    return priors | {(source[stem], target[stem]): 1.0 for stem in source if stem in target}

"""Joining the two directions of a word alignment into one."""

from collections.abc import Iterable

from lexbridge.formats.pharaoh import Links

# These two need probabilities, which only our aligner has.
POSTERIOR = "posterior"  # the link classifier's
MEAN = "mean"  # of the two directions' posteriors: fewer links, and nearly one to one
HEURISTICS = (
    "forward",
    "reverse",
    "intersect",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
)
SYMMETRIZATIONS = (POSTERIOR, MEAN, *HEURISTICS)
_AROUND = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


def symmetrize(forward: Links, reverse: Links, heuristic: str) -> Links:
    """Koehn et al. (2003). `forward` gives each word of the second sentence at most one link."""
    links, union = forward & reverse, forward | reverse
    plain = {"forward": forward, "reverse": reverse, "intersect": links, "union": union}
    if heuristic in plain:
        return plain[heuristic]
    firsts, seconds = {i for i, _ in links}, {j for _, j in links}

    def add(candidates: Iterable[tuple[int, int]], free: int) -> bool:
        """Take the candidates of which at least `free` words have no link yet."""
        before = len(links)
        for i, j in candidates:
            if (i not in firsts) + (j not in seconds) >= free:
                links.add((i, j))
                firsts.add(i)
                seconds.add(j)
        return len(links) > before

    def bordering() -> Iterable[tuple[int, int]]:
        for i, j in sorted(union - links):
            if any((i + di, j + dj) in links for di, dj in _AROUND):
                yield i, j

    while add(bordering(), free=1):
        pass
    if "final" in heuristic:
        add([*sorted(forward), *sorted(reverse)], free=2 if heuristic.endswith("and") else 1)
    return links

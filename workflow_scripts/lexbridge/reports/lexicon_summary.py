"""What a lexicon folder's manifest says, in words, for the terminal and the page."""

from collections.abc import Iterator, Mapping
from typing import Any


def summary_lines(facts: Mapping[str, Any]) -> Iterator[str]:
    for name, report in facts["pairs"].items():
        yield f"{name}: {pairs_used(report)}{_health(report, brief=len(facts['pairs']) > 3)}"
    yield from (f"note: {note}" for note in facts["notes"])
    direction = first_direction(facts)
    counts = ", ".join(f"{facts['words'][code]:,} {code}" for code in facts["order"])
    yield f"words: {counts}{_examples(facts['samples'][direction])}"
    terms = facts["terms"][direction]
    yield f"terms: {terms['count']:,} {direction.partition('-')[0]}{_examples(terms['samples'])}"
    if known := facts.get("known"):
        line = f"known pairs: {known['accepted']:,} accepted, {known['rejected']:,} rejected"
        if known["unused"]:
            line += f", and {known['unused']:,} for words or languages that the text lacks"
        yield line
    if (scored := facts.get("dictionary")) and scored["words"]:
        yield (
            "P@1 on the dictionary, as {pair}: {p_at_1:.1f}% of {words:,} words "
            "({coverage:.1f}% of its words are covered)".format(**scored)
        )
    elif scored and scored["coverage"]:
        yield "All the dictionary's words that the text has are among the known: there is no P@1."
    elif scored:
        yield "No pair of the dictionary occurs in the text, in either direction: there is no P@1."


def warnings_of(facts: Mapping[str, Any]) -> list[str]:
    found = (report["warning"] for report in facts["pairs"].values())
    return [*facts["warnings"], *filter(None, found)]


def first_direction(facts: Mapping[str, Any]) -> str:
    """Such as en-de: from the first language that the user named."""
    return next(iter(facts["samples"]))


def pairs_used(report: Mapping[str, Any]) -> str:
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in report["left_out"].items())
    repaired = report.get("repaired")
    mended = f", {repaired:,} of them put back in step" if repaired else ""
    left_out = f" Left out: {reasons}." if reasons else ""
    return f"{report['used']:,} sentence pairs used{mended}.{left_out}"


def _health(report: Mapping[str, Any], *, brief: bool) -> str:
    if report["health"] is None:
        return ""
    if brief:
        return f" Health: {report['health']:.0f}%."
    return (
        f"\n  health: {report['health']:.0f}% of held-out sentences find their translation "
        f"(by chance: {report['chance']:g}%)"
    )


def _examples(pairs: list[list[str]]) -> str:
    return "\n  such as " + ", ".join(map(" = ".join, pairs)) if pairs else ""

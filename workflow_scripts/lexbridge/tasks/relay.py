"""Passing on what the steps say, without Snakemake's own chatter."""

import re
import sys
from collections.abc import Mapping
from typing import Any

_STEP = re.compile(r"\[([a-z_]+)([^\] ]*)\] (.*)")
_EPOCH = re.compile(r"epoch ([\d.]+)/([\d.]+) \| (.*)")
_TRAINED_ON_DEV = ("[train.", "[neural_vectors.")  # `embed` holds no text back from these
_DEV_SCORE = re.compile(r" \| dev \w+ \S+")
_OWN_ERROR = re.compile(r"Config error.*|.* is missing, and `downloads`.*")


class Relay:
    """Training shows as a bar on a terminal, and as plain lines in a log."""

    def __init__(self, originals: Mapping[str, str], verbose: bool) -> None:
        """`originals` has the user's name for each file that the workflow knows by another."""
        self._originals, self._verbose = originals, verbose
        self._errors: list[str] = []
        self._bars: dict[str, Any] = {}

    def show(self, line: str) -> None:
        from tqdm import tqdm

        for ours, theirs in self._originals.items():
            line = line.replace(ours, theirs)
        if line.startswith(_TRAINED_ON_DEV):
            line = _DEV_SCORE.sub("", line)
        step = _STEP.fullmatch(line)
        if step and step[3].startswith("error: "):
            self._errors.append(step[3].removeprefix("error: "))
        elif _OWN_ERROR.fullmatch(line):
            self._errors.append(line)
        elif step and sys.stderr.isatty() and (epoch := _EPOCH.fullmatch(step[3])):
            job, done, total = step[1] + step[2], float(epoch[1]), float(epoch[2])
            if job not in self._bars:
                form = "{desc} {percentage:3.0f}% |{bar}| {postfix}"
                self._bars[job] = tqdm(desc=step[1], total=total, bar_format=form, leave=False)
            self._bars[job].n = min(done, total)
            self._bars[job].set_postfix_str(epoch[3].rpartition(" | ")[2])
            if done >= round(total, 2):
                self._bars.pop(job).close()
        elif step or self._verbose:
            tqdm.write(line, file=sys.stderr)

    def close(self) -> None:
        for bar in self._bars.values():
            bar.close()

    def cause(self) -> str | None:
        return next(iter(self._errors), None)

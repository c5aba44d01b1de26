"""What terms, headwords, suspects and the page add to `embed --method quick`; and the page's speed.

    python benchmarks/dictionary_costs.py sw=data/bible/Swahili-NT.xml en=data/bible/English.xml

Each run is a process of its own. One leaves those parts out, and writes the words alone.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

QUERIES = ["mungu", "the kingdom of god", "a", "forgive"]
TYPE = """text => {
    const input = document.querySelector("input");
    input.value = text;
    input.dispatchEvent(new Event("input"));
    return new Promise(requestAnimationFrame);
}"""


def embed_words_alone(arguments):
    import numpy as np

    from lexbridge.cli import main
    from lexbridge.lexicon import contents
    from lexbridge.lexicon.suspects import Suspects
    from lexbridge.reports import lexicon_page
    from lexbridge.reports.dictionary_block import searchable
    from lexbridge.stages import lexicon_folder

    none = np.empty(0, int)
    contents.find_terms = contents.find_headwords = lambda text: ([], [])
    lexicon_folder.find_links = lambda *_, **__: SimpleNamespace(
        pairs=none, first=none, second=none
    )
    lexicon_folder.find_suspects = lambda aligner, sides, scores: Suspects(scores, [])
    Suspects.worst_first = lambda self: []
    lexicon_page.dictionary_block = lambda directions, probabilities: searchable(
        directions[0].pair, directions[0].lists["lexicon"]
    )
    sys.exit(main(arguments))


def cpu_seconds(*arguments):
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime


def measure_page(path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        browser = page.context.new_cdp_session(page)
        browser.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            metrics = browser.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(path.as_uri())
        readings = [busy()]
        for text in (query[:end] for query in QUERIES for end in range(1, len(query) + 1)):
            page.evaluate(TYPE, text)
            readings.append(busy())
    opened, times = readings[0], [1000 * (b - a) for a, b in pairwise(readings)]
    print(
        f"page: {path.stat().st_size / 1e6:.1f} MB, opens in {opened:.1f} CPU s; a keystroke takes "
        f"{statistics.median(times):.0f} CPU ms at the median, and {max(times):.0f} ms at most"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="+")
    text = parser.parse_args().text
    with tempfile.TemporaryDirectory() as folder:
        command = ["embed", *text, "--method", "quick", "--cores", "1", "--out"]
        whole = cpu_seconds("-m", "lexbridge", *command, f"{folder}/whole")
        alone = cpu_seconds(__file__, *command, f"{folder}/alone")
        print(f"{whole:.1f} CPU s, and {alone:.1f} for words alone: {whole / alone - 1:.0%} more")
        measure_page(Path(folder, "whole/report.html"))


if __name__ == "__main__":
    embed_words_alone(sys.argv[1:]) if sys.argv[1:2] == ["embed"] else main()

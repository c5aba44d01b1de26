"""A user's folder with a tiny corpus, in which tests run the real workflow."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter

import yaml
from snakemake.utils import update_config

from lexbridge.pipelines.configuration import default_settings

TINY = """
data_dir: the user's data
results_dir: my results
targets: [table1.csv]
table1: {sets: [es_en, ja_en], methods: [sentence_id, encoder_decoder]}
language_sets:
  es_en: {split_with: []}
  ja_en: {split_with: []}
  es_fr_it_en: null
languages:
  en: {tokenizer: none}
  es: {tokenizer: none}
  ja: {tokenizer: none}
evaluation: {test_words: 20}
methods:
  sentence_id: {size: 8, epochs: [2]}
  encoder_decoder: {size: 8, hidden: 8, epochs: 1}
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "the user's data"
        self.results = folder / "my results"

    def start(self, *arguments, overlay="{}"):
        config = yaml.safe_load(TINY)
        # No test may reach a default URL, even if a file is missing by mistake.
        config["downloads"] = dict.fromkeys(default_settings()["downloads"])
        update_config(config, yaml.safe_load(overlay))
        (self.folder / "lexbridge.yaml").write_text(yaml.safe_dump(config))
        return subprocess.Popen(
            [sys.executable, "-m", "lexbridge", "run", "--cores=2", *map(str, arguments)],
            cwd=self.folder,
            env={key: value for key, value in os.environ.items() if key != "LEXBRIDGE_DATA"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, overlay="{}", fails=False):
        process = self.start(*arguments, overlay=overlay)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def planned(self, *arguments, overlay="{}"):
        """How many jobs of each rule a dry run would start."""
        output = self.run("--dry-run", *arguments, overlay=overlay)
        rules = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", output, re.MULTILINE)
        assert rules or "Nothing to be done" in output
        return Counter(rule for rule in rules if rule != "all")

    def rows(self, name):
        with (self.results / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

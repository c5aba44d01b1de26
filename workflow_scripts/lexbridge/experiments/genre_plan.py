"""Which corpora the ranker is fitted and scored on, and which files each needs."""

from typing import Any

from lexbridge.errors import ConfigError
from lexbridge.experiments.plan import Plan


class GenrePlan:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._config = plan, plan.config
        settings = plan.config.genres
        whole = settings.corpora | settings.for_fitting
        self.corpora = whole | {
            f"{name}.{size}": corpus.changed(sentences=size)
            for name, corpus in whole.items()
            for size in corpus.samples
        }
        self.scored = {name: corpus.genre for name, corpus in settings.corpora.items()}
        self.eflomal_prefixes = settings.eflomal_prefixes if plan.available(["eflomal"]) else []
        self.neural = plan.config.inner_model("lexbridge", "")
        for corpus in whole.values() if not plan.synthetic else ():
            for file in corpus.files:
                plan.resources.expect(file, "")

    def without(self, genre: str) -> list[str]:
        if others := [name for name, corpus in self.corpora.items() if corpus.genre != genre]:
            return others
        raise ConfigError(["genres"], f"`{genre}` needs another genre to be fitted on.")

    def files(self, name: str) -> list[str]:
        return list(map(self._plan.resources.path, self.corpora[name].files))

    def dictionary_pairs(self, name: str) -> list[list[str]]:
        """The corpus's direction and the opposite one, as far as they have a dictionary."""
        pair = self.corpora[name].languages
        if ways := [
            way for way in (pair, pair[::-1]) if "-".join(way) in self._config.dictionaries
        ]:
            return ways
        problem = f"`{name}` in `genres` needs {'-'.join(pair)}, or the opposite direction."
        raise ConfigError(["dictionaries"], problem)

    def dictionaries(self, name: str) -> list[str]:
        return [self._plan.dictionary("-".join(pair)) for pair in self.dictionary_pairs(name)]

    def barred(self, name: str) -> list[tuple[str, str]]:
        """Every defined (set, pair) that has test words in one of the corpus's languages."""
        return [
            (language_set, pair)
            for language_set, group in self._config.language_sets.items()
            for pair in group.pairs
            if pair.split("-")[0] in self.corpora[name].languages
        ]

    def sources(self) -> list[str]:
        """Every file that genres.csv is made from."""
        sets = sorted({barred for name in self.corpora for barred, _ in self.barred(name)})
        files = (path for n in self.corpora for path in (*self.files(n), *self.dictionaries(n)))
        return sorted({*files, *self._plan.inputs(sets)})

    def provenance(self) -> dict[str, Any]:
        keys = ("genres", "aligner", "language_defaults", "data_seed", "seeds", "synthetic_verses")
        return {key: getattr(self._config, key) for key in keys} | {
            "ranker": {"fitting": self._config.ranker.fitting},
            "neural": self.neural,
        }

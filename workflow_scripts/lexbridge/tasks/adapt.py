"""Adapting a translation model to a user's domain, through the workflow."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexbridge.adaptation.marian import import_marian
from lexbridge.atomic import replacing_folder, write_json
from lexbridge.corpus.codes import matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import default_config
from lexbridge.formats.manifest import MANIFEST, REPORT, TRANSLATION, read_manifest, write_manifest
from lexbridge.reports.adaptation_page import write_adaptation_page
from lexbridge.tasks import Place
from lexbridge.tasks.old_workspace import Workspace, fingerprint, workspace

Parallel = Place | Mapping[str, Place]  # one file with both languages, or a file for each

METHODS = ("lexbridge", "none", "llm", "linear", "focus", "fvt", "random")
_MOST_UPDATES = 30_000  # the experiments' own cap would leave most of a large bitext unread


def adapt(
    model: Place,
    parallel: Parallel,
    out: Place,
    *,
    mono: Mapping[str, Place | Sequence[Place]] | None = None,
    dev: Parallel | None = None,
    tests: Sequence[Parallel] = (),
    method: str = "lexbridge",
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    config: Place | None = None,
    cores: int | None = None,
    verbose: bool = False,
) -> list[dict[str, Any]]:
    """Write the adapted model to `out`. Returns each test set's scores `before` and `after`."""
    if method not in METHODS:
        raise LexbridgeError(f"There is no method `{method}`. Choose from: {', '.join(METHODS)}.")
    system, mono = "fine_tuning" if method == "none" else method, mono or {}
    with workspace(Path(out)) as space:
        named = parallel if isinstance(parallel, Mapping) else columns or mono
        base = _base_model(model, space, list(named) if len(named) == 2 else None)
        manifest = read_manifest(base, TRANSLATION)
        languages, level = manifest["languages"], manifest["level"]
        if method == "fvt" and level == "word":
            raise LexbridgeError(f"fvt needs a subword model, and {model} has words.")

        def part(files: Parallel) -> list[Any]:
            if not isinstance(files, Mapping):
                return [space.add(Path(files))]
            return [{_own(code, languages): space.add(Path(p)) for code, p in files.items()}]

        names = ["test", *(f"test{n}" for n in range(2, len(tests) + 1))]
        test_sets = dict(zip(names, map(part, tests), strict=False))
        domain = {
            "train": part(parallel),
            "dev": part(dev) if dev else [],
            "test": test_sets.pop("test", []),
            "other_tests": test_sets,
            "raw": {
                _own(code, languages): [
                    space.add(Path(path))
                    for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
                ]
                for code, paths in mono.items()
            },
            "columns": {_own(code, languages): own for code, own in (columns or {}).items()}
            or None,
            "sheet": sheet,
            "encoding": encoding,
        }
        settings = {
            "domains": {"yours": {key: own for key, own in domain.items() if own is not None}},
            "table3": {"systems": ["out_domain", system], "levels": [level]},
            "translation": {
                "model": str(base),
                "languages": languages,
                "target_domain": "yours",
                "pairs": None,
                "max_tokens": manifest["decoding"]["max_tokens"],
                "decoding": {key: manifest["decoding"][key] for key in ("beam", "length_penalty")},
                "training": {"learning_rates": _rates(manifest["architecture"])},
                "fine_tuning": {"max_updates": _MOST_UPDATES},
            },
        }
        runs = {
            "before": f"translation/out_domain/{level}/0/seed1",
            "after": f"translation/{system}/{level}/all/seed1",
        }
        targets = [f"{run}/{name}.scores.json" for run in runs.values() for name in names]
        overlay = Path(config) if config else None
        space.run(settings, targets, overlay=overlay, cores=cores, verbose=verbose)

        scores = [
            {"test_set": _label(test)}
            | {
                when: json.loads((space.results / run / f"{name}.scores.json").read_bytes())
                for when, run in runs.items()
            }
            for name, test in zip(names, tests or ["held out"], strict=True)
        ]
        with space.publishing() as folder:
            shutil.copytree(space.results / runs["after"] / "model", folder, dirs_exist_ok=True)
            write_json(folder / "scores.json", scores)
            facts = read_manifest(folder, TRANSLATION) | {"method": method}
            text = space.results / "work/domains/yours/text"
            folders = {when: space.results / run for when, run in runs.items()}
            write_adaptation_page(folder / REPORT, facts, scores, base, text, folders)
            write_manifest(folder, TRANSLATION, facts)
    return scores


def _base_model(model: Place, space: Workspace, languages: Sequence[str] | None) -> Path:
    """A copy of the model, or its import, under a name that changes when the model does."""
    origin = Path(model)
    if origin.resolve() == space.out:
        raise LexbridgeError(f"{model} would be replaced by its adaptation. Choose another --out.")
    files = sorted(p for p in origin.rglob("*") if p.is_file() and ".git" not in p.parts)
    key = fingerprint(files) if origin.exists() else os.fspath(model).replace("/", "--")
    base = space.folder / "models" / "-".join([key, *(languages or ())])
    if not (origin / MANIFEST).exists():
        if not base.exists():
            import_marian(os.fspath(model), base, languages)
        return base
    read_manifest(origin, TRANSLATION)
    if not base.exists():
        with replacing_folder(base) as scratch:
            shutil.copytree(origin, scratch, dirs_exist_ok=True)
    return base


def _own(code: str, languages: Sequence[str]) -> str:
    """The model's spelling of a language's code."""
    if not (found := matching_codes(code, languages)):
        raise LexbridgeError(f"The model translates {' to '.join(languages)}, not `{code}`.")
    return found[0]


def _rates(architecture: Mapping[str, Any]) -> list[float]:
    """The default rates suit the default model. Wider ones, and post-norm ones, need lower."""
    default = default_config()["translation"]
    factor = min(1, default["transformer"]["size"] / architecture["size"])
    factor *= 1 if architecture["pre_norm"] else 0.4
    return [float(f"{rate * factor:.2g}") for rate in default["training"]["learning_rates"]]


def _label(test: Parallel) -> str:
    if isinstance(test, Mapping):
        return os.fspath(next(iter(test.values())))
    return os.fspath(test)

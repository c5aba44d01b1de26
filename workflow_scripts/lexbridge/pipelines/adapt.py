"""Adapting a translation model to a user's domain or language."""

import json
import logging
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.corpus.codes import is_code, matching_codes
from lexbridge.errors import LexbridgeError, choices
from lexbridge.formats.manifest import MANIFEST, REPORT, TRANSLATION, write_manifest
from lexbridge.formats.sources import spooled
from lexbridge.formats.texts import locate
from lexbridge.pipelines import Device, Place, Text, Texts, domains
from lexbridge.pipelines.adapting import Adaptation
from lexbridge.pipelines.cache import output
from lexbridge.pipelines.configuration import command_config, read_yaml
from lexbridge.pipelines.recipe import Recipe
from lexbridge.pipelines.translate import pretrained_stages
from lexbridge.pipelines.workspace import Workspace, workspace
from lexbridge.reports.adaptation_page import write_adaptation_page
from lexbridge.settings.base import Count, checked
from lexbridge.settings.config import Config
from lexbridge.settings.translation import Domain, VocabularyMode
from lexbridge.translation.folder import HUGGINGFACE, SIDES, is_pretrained, open_folder
from lexbridge.translation.pretrained.direction import find_label, in_model_order

log = logging.getLogger(__name__)

# Settings of `translation` that the model and the command's files decide.
_DECIDED = ("languages", "source_domain", "target_domain", "model", "text", "text_defaults")


@checked
def adapt(
    model: Place,
    parallel: Texts,
    out: Place,
    *,
    mono: Mapping[str, Place | Sequence[Place]] | None = None,
    dev: Texts | None = None,
    tests: Sequence[Texts] = (),
    method: str = "lexbridge",
    prefix: str | None = None,
    vocabulary: VocabularyMode | None = None,
    updates: Count | None = None,
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    config: Place | None = None,
    cores: Count | None = None,
    device: Device | None = None,
    verbose: bool = False,
) -> list[dict[str, Any]]:
    """Write the adapted model to `out`. Returns each test set's scores `before` and `after`."""
    if Path(model).resolve().is_relative_to(Path(out).resolve()):
        raise LexbridgeError(f"{model} would be replaced by its adaptation. Choose another --out.")
    overlay = Path(config) if config else None
    settings = command_config({"translation": {"pairs": None}}, overlay, cores, device)
    manifest = open_folder(Path(model)) if (Path(model) / MANIFEST).exists() else None
    is_ours = manifest is not None and not is_pretrained(manifest)
    if is_ours and (prefix or vocabulary == "extend"):
        raise LexbridgeError(
            f"--prefix and --vocabulary extend are for published models, not {model}."
        )
    recipe = _recipe(settings, method, manifest, overlay, vocabulary, updates)

    names = ["test", *(f"test{n}" for n in range(2, len(tests) + 1))]
    given = {"train": parallel, "dev": dev, **dict(zip(names, tests, strict=False))}
    parts = {name: _rereadable(files) for name, files in given.items() if files is not None}
    origin: Path | str = Path(model) / HUGGINGFACE if manifest else Path(model)
    if not Path(origin).exists():
        origin = os.fspath(model)  # a name on the hub
    if manifest and is_ours:
        languages = manifest["languages"]
    else:
        languages = pretrained_stages(model).model_languages(str(origin))
    if not is_ours or (manifest and manifest.get("imported_from")):
        languages = _languages(parts["train"], columns, mono, sheet, encoding, languages)
    domain, paths = _domain(parts, mono or {}, columns or {}, languages)
    domain = domain.changed(sheet=sheet, encoding=encoding)

    with workspace(out, TRANSLATION, verbose=verbose) as space:
        text = space.cache.file(
            "read_domain",
            f"Reading the sentence pairs, {' to '.join(languages)}",
            domains.read,
            domain,
            {name: space.check_input(path) for name, path in paths.items()},
            languages,
            recipe.config.translation.held_out,
            recipe.config.data_seed,
            output("text"),
        )
        tally = json.loads((text / domains.TALLY).read_bytes())
        for warning in tally["warnings"]:
            log.warning("%s", warning)
        base = Path(model) if is_ours else _imported(space, origin, languages, prefix, recipe)
        adaptation = Adaptation(space.cache, recipe, languages, text)
        trained = adaptation.adapt(base)
        scores, examples = [], dict[str, Path]()
        for name, test in zip(names, tests or ["held out"], strict=True):
            row: dict[str, Any] = {"test_set": _label(test)}
            for when, folder in (("before", base), ("after", trained.model)):
                title = f"the {name} set {when} adapting"
                translations, row[when] = adaptation.test(folder, name, title)
                examples.setdefault(when, translations)
            scores.append(row)

        with space.publishing() as folder:
            shutil.copytree(trained.model, folder, dirs_exist_ok=True)
            write_json(folder / "scores.json", scores)
            facts = open_folder(folder) | {"method": method, "vocabulary": trained.vocabulary}
            facts["training_pairs"] = tally
            pairs = domains.read_part(text, "test", languages)
            write_adaptation_page(
                folder / REPORT, facts, scores, trained.record, base, pairs, examples
            )
            write_manifest(folder, TRANSLATION, facts)
    return scores


def _rereadable(texts: Texts) -> list[Text]:
    return [
        {code: spooled(Path(path)) for code, path in text.items()}
        if isinstance(text, Mapping)
        else spooled(Path(text))
        for text in _listed(texts)
    ]


def _listed(texts: Texts) -> Sequence[Text]:
    return [texts] if isinstance(texts, str | os.PathLike | Mapping) else texts


def _recipe(
    config: Config,
    method: str,
    manifest: dict[str, Any] | None,
    overlay: Path | None,
    vocabulary: VocabularyMode | None,
    updates: int | None,
) -> Recipe:
    systems = {
        name: name for name, s in config.systems.items() if s.trains_on == "source_then_target"
    }
    systems["none"] = systems.get("fine_tuning", "")
    if not systems.get(method):
        raise LexbridgeError(f"There is no method `{method}`. {choices(method, systems)}")
    given = read_yaml(overlay) if overlay else {}
    for key in (key for key in given.get("translation") or () if key in _DECIDED):
        log.warning("`translation.%s` is not used: the model and your files decide it.", key)
    if vocabulary:
        pretrained = config.translation.pretrained.changed(vocabulary=vocabulary)
        translation = config.translation.model_copy(update={"pretrained": pretrained})
        config = config.model_copy(update={"translation": translation})
    recipe = Recipe.gather(config, systems[method], manifest, given)
    if vocabulary and recipe.system.projection == "none":
        raise LexbridgeError(f"The method `{method}` keeps the old vocabulary. Drop --vocabulary.")
    length = {"min_updates": updates, "max_updates": updates, "cpu_minutes": None}
    return replace(recipe, chosen={**recipe.chosen, **length}) if updates else recipe


def _languages(
    parallel: Texts,
    columns: Mapping[str, str | int] | None,
    mono: Mapping[str, object] | None,
    sheet: str | None,
    encoding: str | None,
    labels: list[str] | None,
) -> list[str]:
    """A published model's source and target, in the user's codes wherever the user has any."""
    if labels == list(SIDES):
        labels = None
    codes = list(locate(parallel, columns, sheet, encoding, unnamed=SIDES))
    if codes == list(SIDES):  # the file doesn't name them
        if not labels:
            return list(mono) if mono and len(mono) == 2 else codes
        return [
            find_label(label, mono or ()) or (label if is_code(label) else side)
            for label, side in zip(labels, SIDES, strict=True)
        ]
    if len(codes) > 2 and labels:
        codes = [code for label in labels if (code := find_label(label, codes))] or codes
    if len(codes) != 2:
        raise LexbridgeError(
            f"Which of {', '.join(codes)} are the source and the target? Name the two, in that "
            "order, with --column."
        )
    return in_model_order(codes, labels)


def _domain(
    parts: Mapping[str, Sequence[Text]],
    mono: Mapping[str, Place | Sequence[Place]],
    columns: Mapping[str, str | int],
    languages: list[str],
) -> tuple[Domain, dict[str, Path]]:
    """The user's files as a domain, and the place of each name in it."""
    paths: dict[str, Path] = {}

    def named(path: Place) -> str:
        paths[name := f"file{len(paths)}"] = spooled(Path(path))
        return name

    def by_language(given: Mapping[str, Any], *, whole: bool) -> dict[str, Any]:
        found = {}
        for code, value in given.items():
            known = next(iter(matching_codes(code, languages)), None) or find_label(code, languages)
            if not known and languages == list(SIDES):
                raise LexbridgeError(
                    f"Is `{code}` the source or the target? The pairs don't say. Give them a "
                    "header, or name their columns, as in --column en=1 --column sw=2."
                )
            if not known:
                raise LexbridgeError(
                    f"The model translates {' to '.join(languages)}, not `{code}`."
                )
            found[known] = value
        if whole and found and (missing := set(languages) - found.keys()):
            raise LexbridgeError(f"Nothing is given for `{min(missing)}`, beside `{min(found)}`.")
        return found

    def entry(text: Text) -> Any:
        if not isinstance(text, Mapping):
            return named(text)
        return {code: named(path) for code, path in by_language(text, whole=True).items()}

    entries = {name: list(map(entry, texts)) for name, texts in parts.items()}
    raw = {
        code: list(map(named, [files] if isinstance(files, str | os.PathLike) else files))
        for code, files in by_language(mono, whole=False).items()
    }
    domain = Domain(
        train=entries.pop("train"),
        dev=entries.pop("dev", []),
        test=entries.pop("test", []),
        other_tests=entries,
        raw=raw,
        columns=by_language(columns, whole=False),
    )
    return domain, paths


def _imported(
    space: Workspace, origin: Path | str, languages: list[str], prefix: str | None, recipe: Recipe
) -> Path:
    return space.cache.file(
        "import_pretrained",
        "Opening the model",
        pretrained_stages(origin).import_model,
        origin,
        languages,
        prefix,
        recipe.config.translation.decoding,
        recipe.config.translation.max_tokens,
        output("model"),
    )


def _label(test: Texts) -> str:
    first = _listed(test)[0]
    return os.fspath(next(iter(first.values())) if isinstance(first, Mapping) else first)

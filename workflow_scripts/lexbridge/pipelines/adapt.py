"""Adapting a translation model to a user's domain or language."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from lexbridge import progress
from lexbridge.atomic import write_json, write_lines
from lexbridge.corpus.codes import is_code, matching_codes
from lexbridge.corpus.segments import Row, stored_lines
from lexbridge.errors import LexbridgeError, choices, require_packages
from lexbridge.evaluation.translation import Estimate, compared, straight_apostrophes
from lexbridge.formats.manifest import REPORT, TRANSLATION, write_manifest
from lexbridge.formats.sources import spooled
from lexbridge.formats.texts import locate
from lexbridge.pipelines import Device, Place, Text, Texts, as_paths, domains
from lexbridge.pipelines.cache import revision
from lexbridge.pipelines.configuration import command_config, read_yaml
from lexbridge.pipelines.recipe import Choices, Recipe, resolve_recipe
from lexbridge.pipelines.translation import open_model
from lexbridge.pipelines.workspace import Workspace, workspace
from lexbridge.reports.adaptation_page import EXAMPLES, Example, write_adaptation_page
from lexbridge.settings.base import Count, checked
from lexbridge.settings.config import Config
from lexbridge.settings.translation import FINE_TUNING, OUT_DOMAIN, Domain, VocabularyMode
from lexbridge.translation.checked import translate_all
from lexbridge.translation.direction import find_label, in_model_order
from lexbridge.translation.folder import SIDES, open_folder
from lexbridge.translation.glossary import Glossary, load_glossary
from lexbridge.translation.translator import (
    Translator,
    open_translator,
    score_translations,
    scorer_for,
)

log = logging.getLogger(__name__)

_LEAST_DEV_PAIRS = 5


@checked
def adapt(
    model: Place,
    parallel: Texts,
    out: Place,
    *,
    mono: Mapping[str, Place | Sequence[Place]] | None = None,
    dev: Texts | None = None,
    tests: Sequence[Texts] = (),
    glossary: Place | Sequence[Place] | None = None,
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
    """Write the adapted model to `out`. Returns each test set's scores `before` and `after`.

    Both obey the `glossary`, which the folder doesn't keep.
    If it doesn't beat the original on the dev set, this raises, and `out` stays as it was.
    """
    require_packages("`adapt`", "torch", "ctranslate2", "sacrebleu")
    from lexbridge.pipelines.fitting import train, write_model
    from lexbridge.pipelines.guard import choose_share, require_gain
    from lexbridge.training.device import check_device

    if Path(model).resolve().is_relative_to(Path(out).resolve()):
        raise LexbridgeError(f"{model} would be replaced by its adaptation. Choose another --out.")
    overlay = Path(config) if config else None
    settings = command_config({"translation": {"pairs": None}}, overlay, cores, device)
    compute = settings.compute
    check_device(compute.device)
    system = _system(settings, method)
    base = open_model(model)
    if base.manifest and (prefix or vocabulary == "extend"):
        raise LexbridgeError(
            f"--prefix and --vocabulary extend are for published models, not {model}."
        )

    given = Choices.model_validate(read_yaml(overlay) if overlay else {})
    for key in given.unused(base.manifest):
        log.warning("`translation.%s` is not used: the model and your files decide it.", key)
    length = {"min_updates": updates, "max_updates": updates, "cpu_minutes": None}
    recipe = resolve_recipe(settings, system, base.manifest, given, length if updates else {})
    if vocabulary and recipe.swap.projection == "none":
        raise LexbridgeError(f"The method `{method}` keeps the old vocabulary. Drop --vocabulary.")
    recipe = recipe.changed(vocabulary_mode=vocabulary or recipe.vocabulary_mode)

    names = ["test", *(f"test{n}" for n in range(2, len(tests) + 1))]
    files = {"train": parallel, "dev": dev, **dict(zip(names, tests, strict=False))}
    parts = {name: _rereadable(texts) for name, texts in files.items() if texts is not None}
    languages = base.languages
    if base.is_published or not languages:
        languages = _languages(parts["train"], columns, mono, sheet, encoding, languages)
    domain, paths = _domain(parts, mono or {}, columns or {}, languages)
    domain = domain.changed(sheet=sheet, encoding=encoding)

    with workspace(out, TRANSLATION, verbose=verbose) as space:
        text, terms = _read(space, domain, paths, languages, recipe), None
        if glossaries := list(map(space.check_input, as_paths(glossary))):
            sources = stored_lines(text / f"train.{languages[0]}")
            terms = load_glossary(glossaries, languages, sources, encoding)
            text = _under_glossary(space, text, languages, terms)
        tally = json.loads((text / domains.TALLY).read_bytes())
        for warning in tally["warnings"]:
            log.warning("%s", warning)
        _check_dev_set(text, recipe)

        base.point(languages, prefix)
        base_key = [base.origin, languages, prefix, revision("import_pretrained")]
        test = partial(_test, space, text, names, languages, recipe, terms)
        before = test(
            "before", base_key, lambda: base.translator(recipe.decoding, recipe.max_tokens, compute)
        )
        runs = space.cache.kept(
            "fit",
            "Adapting the model",
            [base_key, text, recipe.training_key()],
            lambda folder: train(base, text, recipe, compute, folder),
        )

        def choose(folder: Path) -> None:
            write_json(folder / "choice.json", choose_share(base, runs, text, recipe, compute))

        inputs = [runs.name, recipe.share, recipe.decoding]
        kept = space.cache.kept("choose_share", "Comparing it with the original", inputs, choose)
        choice = json.loads((kept / "choice.json").read_bytes())
        require_gain(choice)

        with space.publishing() as folder:
            with progress.titled("Writing the model"):
                record = write_model(base, runs, choice["share"], recipe, folder)
            facts = open_folder(folder)
            after = test(
                "after",
                facts["checksums"],
                lambda: open_translator(folder, threads=compute.threads, device=compute.device),
            )
            labels = map(_label, tests or ["held out"])
            scores = list(map(_before_and_after, labels, before["scores"], after["scores"]))
            write_json(folder / "scores.json", scores)
            facts |= {"method": method, "vocabulary": record["vocabulary"], "training_pairs": tally}
            facts["mixture"] = choice
            pairs = domains.read_part(text, "test", languages)
            examples = map(
                Example, pairs, before["examples"], after["examples"], before["new_words"]
            )
            write_adaptation_page(folder / REPORT, facts, scores, record, list(examples))
            write_manifest(folder, TRANSLATION, facts)
    return scores


def _system(config: Config, method: str) -> str:
    """The name of the system that a method stands for."""
    methods = [
        name
        for name, system in config.systems.items()
        if (system.trains_on, system.base) == ("source_then_target", OUT_DOMAIN)
    ]
    if FINE_TUNING in methods:
        methods.append("none")
    if method not in methods:
        raise LexbridgeError(f"There is no method `{method}`. {choices(method, methods)}")
    return FINE_TUNING if method == "none" else method


def _read(
    space: Workspace, domain: Domain, paths: dict[str, Path], languages: list[str], recipe: Recipe
) -> Path:
    """The folder that `domains.read` has filled."""
    paths = {name: space.check_input(path) for name, path in paths.items()}
    inputs = domain, paths, languages, recipe.held_out, recipe.data_seed
    title = f"Reading the sentence pairs, {' to '.join(languages)}"
    kept = space.cache.kept(
        "read_domain", title, inputs, lambda folder: domains.read(*inputs, folder / "text")
    )
    return kept / "text"


def _under_glossary(space: Workspace, text: Path, languages: list[str], terms: Glossary) -> Path:
    """The text without the training pairs that have a forbidden term, and with the terms as raw
    text, so that the vocabulary can spell them.
    """

    def is_allowed(row: Row) -> bool:
        return not terms.forbidden(terms.uses(row.texts[0]), row.texts[1])

    def make(folder: Path) -> None:
        out = shutil.copytree(text, folder / "text")
        allowed = filter(is_allowed, domains.read_part(text, "train", languages))
        used = domains.write_part(out, "train", languages, allowed)
        if not used:
            raise LexbridgeError("Every training pair has a term that the glossary forbids.")
        tally = json.loads((text / domains.TALLY).read_bytes())
        if used < tally["used"]:
            tally["left_out"]["with a term that the glossary forbids"] = tally["used"] - used
        write_json(out / domains.TALLY, tally | {"used": used})
        accepted = [(record.source, record.target) for record in terms.records if record.accepted]
        for side, code in enumerate(languages):
            spelt = (" ".join(pair[side].split()) for pair in accepted)
            write_lines(out / f"raw.{code}", chain(stored_lines(text / f"raw.{code}"), spelt))

    inputs = [text, terms.records, revision("pretrained_decode")]
    title = "Looking for forbidden terms"
    return space.cache.kept("read_domain", title, inputs, make) / "text"


def _check_dev_set(text: Path, recipe: Recipe) -> None:
    pairs = json.loads((text / "pairs.json").read_bytes())["dev"]
    if pairs < _LEAST_DEV_PAIRS and not recipe.share:
        raise LexbridgeError(
            f"A dev set of {pairs} can't show whether adapting helps. Give more pairs, of which a "
            f"tenth are held out, or a --dev of at least {_LEAST_DEV_PAIRS} pairs."
        )


def _before_and_after(label: str, *results: dict[str, Any]) -> dict[str, Any]:
    """One test set's scores with their intervals. A clear loss gets a warning."""
    old, new = (
        {name: Estimate(**values) for name, values in result.pop("estimates").items()}
        for result in results
    )
    before = results[0] | {f"{name}_interval": old[name].interval for name in old}
    after = results[1] | compared(old, new)
    if any(after[f"{name}_gain"] < -after[f"{name}_gain_interval"] for name in new):
        log.warning(
            "On %s the adapted model is worse: keep the original for such text, or set a lower "
            "`translation.share`.",
            label,
        )
    return {"test_set": label, "before": before, "after": after}


def _test(
    space: Workspace,
    text: Path,
    names: list[str],
    languages: list[str],
    recipe: Recipe,
    terms: Glossary | None,
    when: str,
    model_key: object,
    load: Callable[[], Translator],
) -> dict[str, Any]:
    """A model's `scores` on each test set, and `examples` of the first with their `new_words`."""
    files = [[text / f"{name}.{code}" for code in languages] for name in names]

    def make(folder: Path) -> None:
        translator = load()
        test_sets = [[list(stored_lines(path)) for path in sides] for sides in files]
        outputs = [
            [one.text for one in translate_all(translator, sources, terms)]
            for sources, _ in test_sets
        ]
        scores = []
        for (sources, targets), found in zip(test_sets, outputs, strict=True):
            references, plain = map(straight_apostrophes, (targets, found))
            estimates = scorer_for(translator, references, languages[1]).estimates(plain)
            row = score_translations(translator, [sources, references], plain, languages[1])
            scores.append(row | {"estimates": {name: vars(e) for name, e in estimates.items()}})
        pairs = list(zip(*test_sets[0], strict=True))[:EXAMPLES]
        new_words = [list(map(translator.new_words, (0, 1), pair)) for pair in pairs]
        result = {"scores": scores, "examples": outputs[0][:EXAMPLES], "new_words": new_words}
        write_json(folder / "test.json", result)

    inputs = [model_key, files, recipe.decoding, recipe.max_tokens, revision("choose_share")]
    inputs.append(terms and terms.records)
    kept = space.cache.kept("decode", f"Translating the test sets {when} adapting", inputs, make)
    return json.loads((kept / "test.json").read_bytes())


def _rereadable(texts: Texts) -> list[Text]:
    """With a copy in place of each pipe."""
    return [
        {code: spooled(Path(path)) for code, path in text.items()}
        if isinstance(text, Mapping)
        else spooled(Path(text))
        for text in _listed(texts)
    ]


def _listed(texts: Texts) -> Sequence[Text]:
    return [texts] if isinstance(texts, str | os.PathLike | Mapping) else texts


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
        name = f"file{len(paths)}"
        paths[name] = spooled(Path(path))
        return name

    def by_language(given: Mapping[str, Any], *, whole: bool) -> dict[str, Any]:
        found = {}
        for code, value in given.items():
            matches = matching_codes(code, languages)
            known = matches[0] if matches else find_label(code, languages)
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
        code: list(map(named, as_paths(files)))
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


def _label(test: Texts) -> str:
    first = _listed(test)[0]
    return os.fspath(next(iter(first.values())) if isinstance(first, Mapping) else first)

"""Telling a published model its languages: by T5's prefix, Marian's tag, or a language token."""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from langcodes import Language, LanguageTagError, tag_distance
from langcodes.data_dicts import LIKELY_SUBTAGS

from lexbridge.corpus.codes import base_code, full_code
from lexbridge.errors import LexbridgeError, some
from lexbridge.translation.folder import SIDES
from lexbridge.translation.pretrained_tokenizer import piece_models, token_ids

if TYPE_CHECKING:
    from lexbridge.translation.pretrained import Pretrained

log = logging.getLogger(__name__)

TAG = re.compile(r">>[^\s<>]+<<")  # a Marian model's name for a target language

# Labels of OPUS-MT and NLLB that langcodes doesn't trace to the code that people use.
_ALIASES = {"jap": "ja", "fuv": "ff", "pbt": "ps", "quy": "qu", "pob": "pt_br"}
_SAME_SCRIPTS = {"Kore": "Hang", "Zzzz": None}
_UNTAUGHT = "`adapt` can teach it another pair."


class Route(NamedTuple):
    """A model translates each of these languages into each of those. No labels stand for any."""

    sources: list[str]
    targets: list[str]

    def __str__(self) -> str:
        if len(self.sources) > 1 and self.sources == self.targets:
            return f"between {some(self.sources, 30)}"
        return " to ".join(some(labels, 12) or "several languages" for labels in self)

    def complete(self, asked: Sequence[str]) -> list[str] | None:
        """The pair, if it is on this route. An empty code is filled in where there is no choice."""
        pair = []
        for side, (code, labels) in enumerate(zip(asked, self, strict=True)):
            if code and labels and not find_label(code, labels, same_script=side == 1):
                return None
            pair.append(code or (_usual_code(labels[0]) if len(labels) == 1 else SIDES[side]))
        return pair


def with_prefix(prefix: str, sentence: str) -> str:
    """A sentence that begins with a tag of its own keeps that."""
    if not prefix.strip() or TAG.match(sentence):
        return sentence
    return f"{prefix.strip()} {sentence}"


def find_label(code: str, labels: Iterable[str], *, same_script: bool = False) -> str | None:
    """The model's name for the language: the nearest in script, and then in region.

    If the code has a script or a region, a label that names another script won't do. Nor, with
    `same_script`, will one that only implies another, as zh does beside zh_TW.
    """
    wanted = _tag(code)

    def fits(label: str) -> bool:
        is_binding = (wanted.script or wanted.territory) and (same_script or _tag(label).script)
        scripts = {_script(code), _script(label)} - {None}
        return _is_same_language(code, label) and not (is_binding and len(scripts) > 1)

    def distance(label: str) -> tuple[bool, ...]:
        tag = _tag(label)
        return (
            full_code(label) != full_code(code),
            _script(label) != _script(code),
            tag.territory not in (None, wanted.territory),
            tag.territory != wanted.territory,
            tag.language != wanted.language,
            not tag.script,
        )

    return min(filter(fits, labels), key=distance, default=None)


def in_model_order(codes: Sequence[str], labels: Sequence[str] | None) -> list[str]:
    """Two codes as given, unless the model's own `labels` show them to be the other way round."""

    def matches(order: Sequence[str]) -> int:
        return sum(map(_is_same_language, order, labels or ()))

    return list(max([codes, codes[::-1]], key=matches))


def own_pair(name: str, languages: Sequence[str], asked: Sequence[str]) -> list[str]:
    """The `languages` of a model folder, unless another pair is `asked` for.

    Codes that are asked for stand in for those that the folder lacks.
    """
    route = Route(*([] if code in SIDES else code.split("+") for code in languages))
    if not (pair := route.complete(asked)):
        raise _lacking(name, [route], asked, _UNTAUGHT)
    return [code if own in SIDES else own for own, code in zip(languages, pair, strict=True)]


def published_pair(
    name: str, model: "Pretrained", asked: Sequence[str], prefix: str | None
) -> list[str]:
    """The pair that the model will translate as it is, or a refusal. An `asked` code may be empty.

    Whoever gives a `prefix` has chosen T5's task, or Marian's target.
    """
    if model.languages and prefix is None:  # the huggingface/ of a model folder
        own_pair(name, model.languages, asked)
        return model.languages
    routes, hint = _routes(model), _UNTAUGHT
    if model.network.config.model_type == "t5":
        hint = f"If it knows another task, give its --prefix, or --prefix '' for none. {hint}"
        if prefix is not None or not (routes or any(asked)):
            routes = [Route([], [])]
    elif prefix is not None and (tags := _tags(model)):
        if TAG.fullmatch(tag := prefix.strip()) and tag[2:-2] not in tags:
            raise LexbridgeError(f"{name} has no tag {tag}, only: {some(tags, 12)}. {hint}")
        routes = [Route(routes[0].sources, [tag[2:-2]] if TAG.fullmatch(tag) else [])]
    found = [(route, pair) for route in routes if (pair := route.complete(asked))]
    if not found:
        raise _lacking(name, routes, asked, hint)
    route, pair = found[0]
    is_many_to_many = model.network.config.model_type == "m2m_100"
    has_choice = len(found) > 1 or len(route.targets) > 1
    if (has_choice and not asked[1]) or (is_many_to_many and not asked[0]):
        if not any(asked) and model.network.generation_config.forced_bos_token_id is not None:
            return pair
        raise LexbridgeError(
            f"{name} translates {'; '.join(map(str, routes))}. Name a pair with --from and --to."
        )
    return pair


def point(model: "Pretrained", languages: list[str], prefix: str | None) -> None:
    """Store the languages and the prefix in the model's config. A token that it lacks is added."""
    config, tokens = model.network.config, token_ids(model.tokenizer)
    if prefix is None:
        prefix = model.prefix if languages == model.languages else _default_prefix(model, languages)
    tag = prefix.strip()
    if TAG.fullmatch(tag) and tag not in tokens:
        _add_token(model, tag, list(filter(TAG.fullmatch, tokens)))
    if config.model_type == "m2m_100":
        if languages != list(SIDES):
            _set_language_tokens(model, languages)
        elif model.network.generation_config.forced_bos_token_id is None:
            raise LexbridgeError(
                "This model has many languages. Name two, with CODE=FILE or --column."
            )
    config.lexbridge = {"languages": languages, "prefix": prefix}


def _lacking(name: str, routes: Sequence[Route], asked: Sequence[str], hint: str) -> LexbridgeError:
    sides = [f"{word} {code}" for word, code in zip(("from", "to"), asked, strict=True) if code]
    known = f"only {'; '.join(map(str, routes))}" if routes else "as far as its config says"
    return LexbridgeError(f"{name} doesn't translate {' '.join(sides)}, {known}. {hint}")


def _routes(model: "Pretrained") -> list[Route]:
    """What the model's own files say that it translates."""
    family = model.network.config.model_type
    if family == "m2m_100":
        labels = list(_language_tokens(model))
        return [Route(labels, labels)]
    if family == "t5":
        return [Route([source], [target]) for source, target in _tasks(model)]
    sources, targets = (
        (getattr(model.tokenizer, f"{side}_lang", None) or "").replace("+", " ").split()
        for side in SIDES
    )
    if not all(_tag(label).language in LIKELY_SUBTAGS for label in sources):
        sources = []  # a family, such as mul or ROMANCE, whose members it doesn't list
    return [Route(sources, _tags(model) or targets)]


def _tags(model: "Pretrained") -> list[str]:
    return [token[2:-2] for token in token_ids(model.tokenizer) if TAG.fullmatch(token)]


def _tasks(model: "Pretrained") -> dict[tuple[str, ...], str]:
    """T5's prefix for each pair."""
    tasks = getattr(model.network.config, "task_specific_params", None) or {}
    pairs = (re.fullmatch(r"translation_(.+)_to_(.+)", name) for name in tasks)
    return {pair.groups(): tasks[pair[0]].get("prefix", "") for pair in pairs if pair}


def _language_tokens(model: "Pretrained") -> dict[str, str]:
    """By label. M2M100's tokenizer has a fixed table of them. NLLB's labels are its tokens."""
    special = map(str, model.tokenizer.extra_special_tokens)
    tokens = {token.strip("_"): token for token in special if token[0] != "<"}
    return tokens | getattr(model.tokenizer, "lang_code_to_token", {})


def _default_prefix(model: "Pretrained", languages: Sequence[str]) -> str:
    """T5's own prefix for the pair, or Marian's tag for the target, which may be a new one."""
    if tags := _tags(model):
        return f">>{find_label(languages[1], tags) or languages[1]}<<"
    for pair, prefix in _tasks(model).items():
        if all(map(_is_same_language, languages, pair)):
            return prefix
    return ""


def _set_language_tokens(model: "Pretrained", languages: Sequence[str]) -> None:
    """The tokenizer begins each source with its token, and the target's is the first output."""
    fixed, tokens = getattr(model.tokenizer, "lang_code_to_token", {}), _language_tokens(model)
    labels = [find_label(code, tokens) for code in languages]
    if fixed and labels[0] not in fixed:
        labels[0] = next(label for label in reversed(fixed) if label != labels[1])
        log.warning("The model lacks `%s`, which takes the token of `%s`.", languages[0], labels[0])
    for code, label in zip(languages, labels, strict=True):
        if not label:
            token = f"__{code}__" if fixed else f"{code}_Zzzz"
            _add_token(model, token, list(tokens.values()))
            tokens[code] = token
    source, target = labels[0] or languages[0], labels[1] or languages[1]
    model.network.generation_config.forced_bos_token_id = token_ids(model.tokenizer)[tokens[target]]
    if not fixed:
        source, target = tokens[source], tokens[target]
    elif target not in fixed:
        target = source
    model.tokenizer.src_lang, model.tokenizer.tgt_lang = source, target
    model.tokenizer.init_kwargs.update(src_lang=source, tgt_lang=target)


def _add_token(model: "Pretrained", token: str, peers: Sequence[str]) -> None:
    """It starts as the mean of its `peers`."""
    ids = token_ids(model.tokenizer)
    log.warning("The model has no token for this language: adding %s, which is untrained.", token)

    def new_rows(table: np.ndarray) -> dict[str, np.ndarray]:
        return {token: table[[ids[peer] for peer in peers or ids]].mean(axis=0)}

    special = [] if TAG.fullmatch(token) and not model.tokenizer.is_fast else [token]
    model.set_tokens(piece_models(model.tokenizer), [*ids, token], new_rows, special)


def _is_same_language(code: str, label: str) -> bool:
    """A model's label may list several, as in `fi+sv`."""
    for part in label.split("+"):
        wanted, found = (_tag(name).prefer_macrolanguage().language for name in (code, part))
        # CLDR takes a few pairs of codes for one written language, as it does nb and no.
        are_known = wanted in LIKELY_SUBTAGS and found in LIKELY_SUBTAGS
        if wanted == found or (are_known and tag_distance(str(wanted), str(found)) <= 1):
            return True
    return False


def _usual_code(label: str) -> str:
    """As people write it: zh_Hant for cmn_Hant."""
    tag = _tag(label).prefer_macrolanguage()
    return str(tag).replace("-", "_") if tag.language in LIKELY_SUBTAGS else label


def _script(code: str) -> str | None:
    """The script that the code names, or that its language has in its region, if that is known."""
    tag = _tag(code).prefer_macrolanguage()
    script = tag.maximize().script if tag.language in LIKELY_SUBTAGS else tag.script
    return _SAME_SCRIPTS.get(script or "", script)


@cache
def _tag(code: str) -> Language:
    """One form for all spellings of a code, such as de, deu and ger."""
    base = base_code(code)
    for spelling in (_ALIASES.get(base, base) + full_code(code).removeprefix(base), base):
        with suppress(LanguageTagError):
            return Language.get(spelling)
    return Language.make(language=base)

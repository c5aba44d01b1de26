"""Telling a published model its languages: by T5's prefix, Marian's tag, or a language token."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lexbridge.corpus.codes import base_code, full_code
from lexbridge.errors import LexbridgeError
from lexbridge.translation.folder import SIDES
from lexbridge.translation.pretrained_tokenizer import piece_models, token_ids

if TYPE_CHECKING:
    from lexbridge.translation.pretrained import Pretrained

log = logging.getLogger(__name__)

TAG = re.compile(r">>[^\s<>]+<<")  # a Marian model's name for a target language

# Labels of OPUS-MT and NLLB that langcodes doesn't trace to the code that people use.
_ALIASES = {"jap": "ja", "fuv": "ff", "pbt": "ps", "quy": "qu"}
_VARIETIES = {"zh_tw": "zho_hant", "zh_hk": "zho_hant", "zh_hant": "zho_hant", "pt_br": "pob"}
_VARIETIES |= {"no": "nob_latn", "tw": "twi_latn"}


def with_prefix(prefix: str, sentence: str) -> str:
    """A sentence that begins with a tag of its own keeps that."""
    if not prefix.strip() or TAG.match(sentence):
        return sentence
    return f"{prefix.strip()} {sentence}"


def find_label(code: str, labels: Iterable[str]) -> str | None:
    """The model's name for the language: spelt as given, or else the first of that language."""
    labels = list(labels)
    wanted = {full_code(code), _VARIETIES.get(full_code(code))}
    exact = [label for label in labels if full_code(label) in wanted]
    found = exact or [label for label in labels if _is_same_language(code, label)]
    return found[0] if found else None


def in_model_order(codes: Sequence[str], labels: Sequence[str] | None) -> list[str]:
    """Two codes as given, unless the model's own `labels` show them to be the other way round."""

    def matches(order: Sequence[str]) -> int:
        return sum(map(_is_same_language, order, labels or ()))

    return list(max([codes, codes[::-1]], key=matches))


def point(
    model: "Pretrained", languages: Sequence[str] | None, prefix: str | None, may_add: bool
) -> None:
    """Store the languages and the prefix in the model's config.

    A tag or language token that it lacks is added, if `may_add`, and otherwise refused.
    """
    config, tokens = model.network.config, token_ids(model.tokenizer)
    languages = list(languages or model.languages or ())
    if prefix is None and languages == model.languages:
        prefix = model.prefix
    elif prefix is None:
        prefix = _default_prefix(config, tokens, languages) if languages else ""
    tag = prefix.strip()
    if TAG.fullmatch(tag) and tag not in tokens:
        _add_token(model, tag, list(filter(TAG.fullmatch, tokens)), may_add)
    if config.model_type == "m2m_100":
        if languages and languages != list(SIDES):
            _set_language_tokens(model, languages, may_add)
        elif model.network.generation_config.forced_bos_token_id is None:
            raise LexbridgeError(
                "This model has many languages. Name two: with --from and --to for `translate`, "
                "or with CODE=FILE or --column for `adapt`."
            )
    config.lexbridge = {"languages": languages or list(SIDES), "prefix": prefix}


def _default_prefix(config: Any, tokens: Iterable[str], languages: Sequence[str]) -> str:
    """T5's own prefix for the pair, or Marian's tag for the target, which may be a new one."""
    if tags := [token[2:-2] for token in tokens if TAG.fullmatch(token)]:
        return f">>{find_label(languages[1], tags) or languages[1]}<<"
    for name, task in (getattr(config, "task_specific_params", None) or {}).items():
        pair = re.fullmatch(r"translation_(.+)_to_(.+)", name)
        if pair and all(map(_is_same_language, languages, pair.groups())):
            return task.get("prefix", "")
    return ""


def _set_language_tokens(model: "Pretrained", languages: Sequence[str], may_add: bool) -> None:
    """The tokenizer begins each source with its token, and the target's is the first output."""
    # M2M100's tokenizer has a fixed table from codes to tokens. NLLB's codes are its tokens.
    fixed = getattr(model.tokenizer, "lang_code_to_token", {})
    special = map(str, model.tokenizer.extra_special_tokens)
    tokens = {token.strip("_"): token for token in special if token[0] != "<"} | fixed
    labels = [find_label(code, tokens) for code in languages]
    if fixed and labels[0] not in fixed:
        if not may_add:
            raise LexbridgeError(f"The model lacks `{languages[0]}`. `adapt` can teach it that.")
        labels[0] = next(label for label in reversed(fixed) if label != labels[1])
        log.warning("The model lacks `%s`, which takes the token of `%s`.", languages[0], labels[0])
    for code, label in zip(languages, labels, strict=True):
        if not label:
            token = f"__{code}__" if fixed else f"{code}_Zzzz"
            _add_token(model, token, list(tokens.values()), may_add)
            tokens[code] = token
    source, target = labels[0] or languages[0], labels[1] or languages[1]
    model.network.generation_config.forced_bos_token_id = token_ids(model.tokenizer)[tokens[target]]
    if not fixed:
        source, target = tokens[source], tokens[target]
    elif target not in fixed:
        target = source
    model.tokenizer.src_lang, model.tokenizer.tgt_lang = source, target
    model.tokenizer.init_kwargs.update(src_lang=source, tgt_lang=target)


def _add_token(model: "Pretrained", token: str, peers: Sequence[str], may_add: bool) -> None:
    """It starts as the mean of its `peers`."""
    if not may_add:
        known = ", ".join(peers[:8]) + (", ..." if len(peers) > 8 else "")
        raise LexbridgeError(
            f"The model has no token for {token}, only: {known or 'none'}. `adapt` can add one."
        )
    ids = token_ids(model.tokenizer)
    log.warning("The model has no token for this language: adding %s, which is untrained.", token)

    def new_rows(table: np.ndarray) -> dict[str, np.ndarray]:
        return {token: table[[ids[peer] for peer in peers or ids]].mean(axis=0)}

    special = [] if TAG.fullmatch(token) and not model.tokenizer.is_fast else [token]
    model.set_tokens(piece_models(model.tokenizer), [*ids, token], new_rows, special)


def _is_same_language(code: str, label: str) -> bool:
    """A model's label may list several, as in `fi+sv`."""
    return any(_language(code) == _language(part) for part in label.split("+"))


def _language(code: str) -> str:
    """One name for all codes of a language, such as sw, swa and swh_Latn."""
    import langcodes

    base = _ALIASES.get(base_code(code), base_code(code))
    try:
        return langcodes.Language.get(base).prefer_macrolanguage().language or base
    except langcodes.LanguageTagError:
        return base

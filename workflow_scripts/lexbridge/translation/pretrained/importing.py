"""Setting a published model up for one pair of languages."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexbridge.errors import LexbridgeError
from lexbridge.translation.folder import SIDES
from lexbridge.translation.pretrained.direction import TAG, Direction, default_prefix, find_label
from lexbridge.translation.pretrained.model import Pretrained
from lexbridge.translation.pretrained.tokenizer import piece_models, token_ids

log = logging.getLogger(__name__)


def model_languages(name: str) -> list[str] | None:
    """The languages that the model itself names, if it has one pair. Refuses a faulty model."""
    model = Pretrained.load(name)
    if stored := Direction.stored(model.network.config):
        return stored.languages
    labels = [getattr(model.tokenizer, f"{side}_lang", "") for side in SIDES]
    return labels if all(labels) else None


def point(
    model: Pretrained, languages: Sequence[str] | None, prefix: str | None, scratch: Path | None
) -> None:
    """Store the direction in the model.

    A tag or language token that it lacks is added, if there is a `scratch` folder for that.
    """
    config, tokens = model.network.config, token_ids(model.tokenizer)
    stored = Direction.stored(config)
    if stored and (not languages or list(languages) == stored.languages):
        languages, prefix = stored.languages, stored.prefix if prefix is None else prefix
    if prefix is None:
        prefix = default_prefix(config, tokens, languages) if languages else ""
    if TAG.fullmatch(tag := prefix.strip()) and tag not in tokens:
        _add_token(model, tag, [token for token in tokens if TAG.fullmatch(token)], scratch)
    if config.model_type == "m2m_100":
        _set_language_tokens(model, languages, scratch)
    Direction(list(languages or SIDES), prefix).store(config)


def _set_language_tokens(
    model: Pretrained, languages: Sequence[str] | None, scratch: Path | None
) -> None:
    tokenizer, generation = model.tokenizer, model.network.generation_config
    if not languages or tuple(languages) == SIDES:
        if generation.forced_bos_token_id is None:
            raise LexbridgeError(
                "This model has many languages. Name two: with --from and --to for `translate`, "
                "or with CODE=FILE or --column for `adapt`."
            )
        return
    is_m2m100 = hasattr(tokenizer, "lang_code_to_token")
    special = map(str, tokenizer.extra_special_tokens)
    known = {token.strip("_"): token for token in special if token[0] != "<"}
    known |= getattr(tokenizer, "lang_code_to_token", {})
    labels = [find_label(code, known) for code in languages]
    if is_m2m100 and labels[0] not in tokenizer.lang_code_to_token:
        if not scratch:
            raise LexbridgeError(f"The model lacks `{languages[0]}`. `adapt` can teach it that.")
        # Its tokenizer has a fixed list of source languages.
        labels[0] = next(c for c in reversed(tokenizer.lang_code_to_token) if c != labels[1])
        log.warning("The model lacks `%s`, which takes the token of `%s`.", languages[0], labels[0])
    for side, code in enumerate(languages):
        if not labels[side]:
            labels[side], token = code, f"__{code}__" if is_m2m100 else f"{code}_Zzzz"
            _add_token(model, token, list(known.values()), scratch)
            known[code] = token
    source, target = (str(label) for label in labels)
    generation.forced_bos_token_id = token_ids(model.tokenizer)[known[target]]
    if is_m2m100:
        source, target = source, target if target in tokenizer.lang_code_to_token else source
    else:
        source, target = known[source], known[target]
    model.tokenizer.src_lang, model.tokenizer.tgt_lang = source, target
    model.tokenizer.init_kwargs.update(src_lang=source, tgt_lang=target)


def _add_token(model: Pretrained, token: str, peers: Sequence[str], scratch: Path | None) -> None:
    """It starts as the mean of its `peers`."""
    if not scratch:
        known = ", ".join(peers[:8]) + ", ..." * (len(peers) > 8)
        raise LexbridgeError(
            f"The model has no token for {token}, only: {known or 'none'}. `adapt` can add one."
        )
    ids = token_ids(model.tokenizer)
    log.warning("The model has no token for this language: adding %s, which is untrained.", token)

    def new_rows(table: np.ndarray) -> dict[str, np.ndarray]:
        return {token: table[[ids[peer] for peer in peers or ids]].mean(axis=0)}

    special = [] if TAG.fullmatch(token) and not model.tokenizer.is_fast else [token]
    model.set_tokens(
        piece_models(model.tokenizer), [*ids, token], new_rows, scratch / token.strip("<>"), special
    )

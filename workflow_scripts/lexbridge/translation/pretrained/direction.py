"""Telling a published model its languages: by T5's prefix, Marian's tag, or a language token."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from lexbridge.corpus.codes import base_code, full_code
from lexbridge.errors import LexbridgeError
from lexbridge.translation.folder import SIDES
from lexbridge.translation.pretrained.tokenizer import piece_models, token_ids

TAG = re.compile(r">>[^\s<>]+<<")  # a Marian model's name for a target language

# ISO 639-1 codes, each with the three-letter codes that OPUS-MT and NLLB give its language.
_LONGER = """af:afr ak:aka am:amh ar:ara,arb as:asm ay:aym,ayr az:aze,azj ba:bak be:bel bg:bul
bm:bam bn:ben bo:bod br:bre bs:bos ca:cat cs:ces cy:cym da:dan de:deu,ger dz:dzo ee:ewe el:ell
en:eng eo:epo es:spa et:est eu:eus fa:fas,pes ff:ful,fuv fi:fin fj:fij fo:fao fr:fra,fre fy:fry
ga:gle gd:gla gl:glg gn:grn gu:guj ha:hau he:heb hi:hin hr:hrv ht:hat hu:hun hy:hye id:ind ig:ibo
is:isl it:ita ja:jpn,jap jv:jav ka:kat kg:kon ki:kik kk:kaz km:khm kn:kan ko:kor ks:kas ku:kur,kmr
ky:kir la:lat lb:ltz lg:lug li:lim ln:lin lo:lao lt:lit lv:lav,lvs mg:mlg,plt mi:mri mk:mkd ml:mal
mn:mon,khk mr:mar ms:msa,zsm mt:mlt my:mya nb:nob ne:nep,npi nl:nld nn:nno no:nor,nob ny:nya oc:oci
om:orm,gaz or:ori,ory pa:pan pl:pol ps:pus,pbt pt:por qu:que,quy rn:run ro:ron ru:rus rw:kin sa:san
sc:srd sd:snd sg:sag si:sin sk:slk sl:slv sm:smo sn:sna so:som sq:sqi,als sr:srp ss:ssw st:sot
su:sun sv:swe sw:swa,swh ta:tam te:tel tg:tgk th:tha ti:tir tk:tuk tl:tgl tn:tsn tr:tur ts:tso
tt:tat tw:twi ug:uig uk:ukr ur:urd uz:uzb,uzn vi:vie wo:wol xh:xho yi:yid,ydd yo:yor zh:zho,cmn
zu:zul"""
_SHORT = {longer: entry[:2] for entry in _LONGER.split()[::-1] for longer in entry[3:].split(",")}
_VARIETIES = {"zh_tw": "zho_hant", "zh_hk": "zho_hant", "zh_hant": "zho_hant", "pt_br": "pob"}
_VARIETIES |= {"no": "nob_latn"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Direction:
    languages: list[str]  # from and to, in the user's codes
    prefix: str  # goes before each source sentence

    @classmethod
    def stored(cls, config: Any) -> Self | None:
        """What an earlier adaptation left in a model's config."""
        return cls(**config.lexbridge) if hasattr(config, "lexbridge") else None

    def store(self, config: Any) -> None:
        config.lexbridge = asdict(self)


def with_prefix(prefix: str, sentence: str) -> str:
    """A sentence that begins with a tag of its own keeps that."""
    return (
        f"{prefix.strip()} {sentence}" if prefix.strip() and not TAG.match(sentence) else sentence
    )


def is_same_language(code: str, label: str) -> bool:
    """A model's label may list several, as in `fi+sv`."""

    def short(name: str) -> str:
        return _SHORT.get(base_code(name), base_code(name))

    return any(short(code) == short(part) for part in label.split("+"))


def find_label(code: str, labels: Iterable[str]) -> str | None:
    """The model's name for the language: spelt as given, or else the first of that language."""
    labels = list(labels)
    wanted = {full_code(code), _VARIETIES.get(full_code(code))}
    exact = [label for label in labels if full_code(label) in wanted]
    return next(iter(exact or [label for label in labels if is_same_language(code, label)]), None)


def in_model_order(codes: Sequence[str], labels: Sequence[str] | None) -> list[str]:
    """Two codes as given, unless the model's own `labels` show them to be the other way round."""

    def matches(order: Sequence[str]) -> int:
        return sum(map(is_same_language, order, labels or ()))

    return list(max([codes, codes[::-1]], key=matches))


def default_prefix(config: Any, tokens: Iterable[str], languages: Sequence[str]) -> str:
    """T5's own prefix for the pair, or Marian's tag for the target, which may be a new one."""
    if tags := [token[2:-2] for token in tokens if TAG.fullmatch(token)]:
        return f">>{find_label(languages[1], tags) or languages[1]}<<"
    for name, task in (getattr(config, "task_specific_params", None) or {}).items():
        pair = re.fullmatch(r"translation_(.+)_to_(.+)", name)
        if pair and all(map(is_same_language, languages, pair.groups())):
            return task.get("prefix", "")
    return ""


def point(
    model: Any, languages: Sequence[str] | None, prefix: str | None, scratch: Path | None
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


def _set_language_tokens(model: Any, languages: Sequence[str] | None, scratch: Path | None) -> None:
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


def _add_token(model: Any, token: str, peers: Sequence[str], scratch: Path | None) -> None:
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

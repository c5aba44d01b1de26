"""A published model with its tokenizer: opening it, giving it other tokens, and writing it."""

import copy
import logging
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from huggingface_hub.utils import enable_progress_bars
from torch import Tensor
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from lexbridge.atomic import write_json
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, write_manifest
from lexbridge.settings.translation import Decoding
from lexbridge.translation.folder import ENGINE, HUGGINGFACE, MARIAN_START, SIDES
from lexbridge.translation.pretrained.direction import TAG, Direction, default_prefix, find_label
from lexbridge.translation.pretrained.tokenizer import PieceModel, piece_models, rewrite, token_ids

log = logging.getLogger(__name__)

FAMILIES = ("t5", "marian", "m2m_100")  # transformers' model types; NLLB's is m2m_100
_SPECIAL_IDS = ("pad", "bos", "eos", "decoder_start", "forced_bos", "forced_eos")
_NEVER_WRITTEN = -30.0  # an output bias
_LFS_POINTER = b"version https://git-lfs"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
enable_progress_bars()  # those of downloads


def read_config(name: str) -> Any:
    """The config of a folder or hub name. Refuses what can't be run, before any weight is read."""
    folder = Path(name)
    if folder.exists():
        for path in sorted(folder.glob("*")):
            if path.is_file() and path.stat().st_size < 1000 and _LFS_POINTER in path.read_bytes():
                raise LexbridgeError(
                    f"{path} is only a Git LFS pointer. Install git-lfs, and run `git lfs pull` "
                    f"in {folder}."
                )
    try:
        kind = transformers.PretrainedConfig.get_config_dict(name)[0].get("model_type")
        if kind not in FAMILIES:
            raise LexbridgeError(
                f"{name} is {f'a {kind} model' if kind else 'of no known kind'}. lexbridge takes "
                "T5, Marian (OPUS-MT), M2M100 and NLLB models."
            )
        return AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, TypeError) as error:
        raise _unreadable(name, error) from error


def open_tokenizer(name: str) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise _unreadable(name, error) from error
    # Without its files, transformers makes up a tokenizer that has only special tokens.
    if len(tokenizer) - len(tokenizer.all_special_tokens) < 3:
        raise LexbridgeError(f"{name} is not a whole model folder: it has no tokenizer files.")
    return tokenizer


@dataclass
class Pretrained:
    network: Any  # a transformers model
    tokenizer: Any

    @classmethod
    def load(cls, name: str) -> Self:
        config, tokenizer = read_config(name), open_tokenizer(name)
        model = cls(load_network(name, config), tokenizer)
        if getattr(tokenizer, "separate_vocabs", False):
            model._join_vocabularies()
        return model

    @property
    def positions(self) -> int:
        """The most tokens that a sentence can have. T5 has no limit of its own."""
        return getattr(self.network.config, "max_position_embeddings", 1024) - 2

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def set_generation(self, decoding: Decoding, max_tokens: int, *, adapted: bool) -> None:
        """Make transformers search as CTranslate2 will.

        Only an `adapted` model is kept from writing the unknown token, which it never saw.
        """
        generation = self.network.generation_config
        suppressed = {self.tokenizer.pad_token_id, *(generation.suppress_tokens or [])}
        if adapted:
            suppressed.add(self.tokenizer.unk_token_id)
        generation.suppress_tokens = sorted(suppressed)
        generation.max_new_tokens = min(3 * max_tokens // 2, self.positions)
        generation.num_beams, generation.renormalize_logits = decoding.beam, True
        generation.length_penalty = decoding.length_penalty if decoding.beam > 1 else None
        generation.early_stopping = True if decoding.beam > 1 else None
        if decoding.no_repeat_ngram_size is not None:  # otherwise the model keeps its own
            generation.no_repeat_ngram_size = decoding.no_repeat_ngram_size
        generation.max_length = generation.forced_eos_token_id = generation.bad_words_ids = None
        generation._from_model_config = False

    def write_folder(
        self, decoding: Decoding, max_tokens: int, folder: Path, *, adapted: bool
    ) -> None:
        """A model folder, with a copy for transformers and one for CTranslate2."""
        config, max_tokens = self.network.config, min(max_tokens, self.positions)
        direction = Direction.stored(config)
        assert direction
        self.set_generation(decoding, max_tokens, adapted=adapted)
        self.save(folder / HUGGINGFACE)
        _export_engine(self, folder / ENGINE)
        repeats = self.network.generation_config.no_repeat_ngram_size
        facts = {
            "languages": direction.languages,
            "prefix": direction.prefix,
            "level": "subword",
            "architecture": {
                "family": config.model_type,
                "size": config.d_model,
                "tokens": config.vocab_size,
                "parameters": sum(weight.numel() for weight in self.network.parameters()),
            },
            "decoding": dict(decoding, no_repeat_ngram_size=repeats, max_tokens=max_tokens),
        }
        write_manifest(folder, TRANSLATION, facts)

    def set_tokens(
        self,
        models: Sequence[PieceModel],
        tokens: Sequence[str],
        new_rows: Callable[[np.ndarray], dict[str, np.ndarray]],
        special: Collection[str] = (),
    ) -> None:
        """Change the vocabulary to `tokens`.

        `new_rows` is called with each old table [old ids, size], and gives the tokens that are not
        to keep their old rows their new ones.
        """
        old_ids = token_ids(self.tokenizer)
        with tempfile.TemporaryDirectory() as scratch:
            self.tokenizer = rewrite(self.tokenizer, models, tokens, special, Path(scratch))
        ids = token_ids(self.tokenizer)
        rows = [new_rows(table.detach().numpy()) for table in tables(self.network)]
        self._renumber(old_ids, old_ids, None)
        for table, given in zip(tables(self.network), rows, strict=True):
            for token, row in given.items():
                table.data[ids[token]] = torch.from_numpy(row)

    def _join_vocabularies(self) -> None:
        """Some Marian models number each side's pieces apart. Number both tables' rows alike."""
        old = self.tokenizer
        tokens = [token for token in old.encoder | old.target_encoder if token != old.pad_token]
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "vocab.json"
            write_json(path, {token: n for n, token in enumerate([*tokens, old.pad_token])})
            languages = {"source_lang": old.source_lang, "target_lang": old.target_lang}
            self.tokenizer = type(old)(*old.spm_files, str(path), **languages)
        self._renumber(old.encoder, old.target_encoder, _NEVER_WRITTEN)

    def _renumber(
        self, source_ids: dict[str, int], target_ids: dict[str, int], new_bias: float | None
    ) -> None:
        """Move the network's rows from these ids to the tokenizer's. New ones are zero.

        A new token's output bias is `new_bias`, or else the median.
        """
        network, ids = self.network, token_ids(self.tokenizer)
        height = max(ids.values()) + 1 + getattr(self.tokenizer, "num_madeup_words", 0)

        def renumbered(old: Tensor, old_ids: dict[str, int], default: float = 0) -> Tensor:
            new, kept = old.new_full((height, *old.shape[1:]), default), ids.keys() & old_ids.keys()
            new[[ids[token] for token in kept]] = old[[old_ids[token] for token in kept]]
            return new

        for number, table in enumerate(tables(network)):
            table.data = renumbered(table.data, target_ids if number else source_ids)
        if hasattr(network, "final_logits_bias"):
            bias = network.final_logits_bias[0]
            default = bias.median().item() if new_bias is None else new_bias
            network.final_logits_bias = renumbered(bias, target_ids, default)[None]
        moved = {number: ids.get(token) for token, number in target_ids.items()}
        network.generation_config.suppress_tokens = None
        for settings in (network.config, network.generation_config):
            for key in (f"{name}_token_id" for name in _SPECIAL_IDS):
                if getattr(settings, key, None) is not None:
                    setattr(settings, key, moved.get(getattr(settings, key)))
        for key in ("vocab_size", "decoder_vocab_size"):
            if hasattr(network.config, key):
                setattr(network.config, key, height)


def load_network(name: str, config: Any) -> Any:
    try:
        # On sentence-sized inputs, plain products beat torch's fused attention on the CPU.
        network, loading = AutoModelForSeq2SeqLM.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
        )
    except Exception as error:  # a damaged file raises one of a dozen kinds
        raise _unreadable(name, error) from error
    if missing := sorted(key for key in loading["missing_keys"] if "embed_positions" not in key):
        raise LexbridgeError(f"{name} is not a whole model: its weights lack {missing[0]}.")
    # Some OPUS-MT files hold a stale, random output layer, though their config ties it.
    if getattr(config, "scale_decoder_outputs", config.tie_word_embeddings):
        network.lm_head.weight = network.get_decoder().embed_tokens.weight
    return network


def token_layers(network: Any) -> list[Any]:
    """The encoder's embedding, the decoder's, and the output layer."""
    return [network.get_encoder().embed_tokens, network.get_decoder().embed_tokens, network.lm_head]


def tables(network: Any) -> list[torch.nn.Parameter]:
    """The distinct matrices [tokens, size]: one, unless the model leaves some untied."""
    return list({id(layer.weight): layer.weight for layer in token_layers(network)}.values())


def point(
    model: Pretrained, languages: Sequence[str] | None, prefix: str | None, may_add: bool
) -> None:
    """Store the direction in the model.

    A tag or language token that it lacks is added, if `may_add`, and otherwise refused.
    """
    config, tokens = model.network.config, token_ids(model.tokenizer)
    stored = Direction.stored(config)
    if stored and (not languages or list(languages) == stored.languages):
        languages, prefix = stored.languages, stored.prefix if prefix is None else prefix
    if prefix is None:
        prefix = default_prefix(config, tokens, languages) if languages else ""
    if TAG.fullmatch(tag := prefix.strip()) and tag not in tokens:
        _add_token(model, tag, [token for token in tokens if TAG.fullmatch(token)], may_add)
    if config.model_type == "m2m_100":
        _set_language_tokens(model, languages, may_add)
    Direction(list(languages or SIDES), prefix).store(config)


def _unreadable(name: str, error: Exception) -> LexbridgeError:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].partition(". ")[0]
    if Path(name).exists():
        return LexbridgeError(f"{name} is not a whole model folder: {cause}")
    return LexbridgeError(f"{name} is no folder, and can't be had from the hub: {cause}")


@torch.no_grad()
def _export_engine(model: Pretrained, folder: Path) -> None:
    """CTranslate2's own loaders copy the weights. Its guesses at the vocabulary are not needed."""
    from ctranslate2.converters.transformers import BartLoader, M2M100Loader, T5Loader

    network, tokenizer = copy.copy(model.network), model.tokenizer
    network.config = config = copy.deepcopy(network.config)
    names = {number: token for token, number in token_ids(tokenizer).items()}
    loader: Any = {"marian": BartLoader, "m2m_100": M2M100Loader}.get(config.model_type, T5Loader)()
    if config.model_type == "marian":
        # Its Marian loader assumes a start row of zeros, which fine-tuned models don't have.
        config.normalize_before = config.normalize_embedding = False
        names[tokenizer.pad_token_id] = MARIAN_START
    spec = loader.get_model_spec(network)
    spec.config.eos_token, spec.config.unk_token = tokenizer.eos_token, tokenizer.unk_token
    spec.config.bos_token = spec.config.decoder_start_token = names[config.decoder_start_token_id]
    spec.config.add_source_eos = config.model_type == "marian"
    spec.config.layer_norm_epsilon = getattr(config, "layer_norm_epsilon", None)
    tokens = [names.get(number, f"<spare {number}>") for number in range(config.vocab_size)]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))


def _set_language_tokens(model: Pretrained, languages: Sequence[str] | None, may_add: bool) -> None:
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
        if not may_add:
            raise LexbridgeError(f"The model lacks `{languages[0]}`. `adapt` can teach it that.")
        # Its tokenizer has a fixed list of source languages.
        labels[0] = next(c for c in reversed(tokenizer.lang_code_to_token) if c != labels[1])
        log.warning("The model lacks `%s`, which takes the token of `%s`.", languages[0], labels[0])
    for side, code in enumerate(languages):
        if not labels[side]:
            labels[side], token = code, f"__{code}__" if is_m2m100 else f"{code}_Zzzz"
            _add_token(model, token, list(known.values()), may_add)
            known[code] = token
    source, target = (str(label) for label in labels)
    generation.forced_bos_token_id = token_ids(model.tokenizer)[known[target]]
    if is_m2m100:
        source, target = source, target if target in tokenizer.lang_code_to_token else source
    else:
        source, target = known[source], known[target]
    model.tokenizer.src_lang, model.tokenizer.tgt_lang = source, target
    model.tokenizer.init_kwargs.update(src_lang=source, tgt_lang=target)


def _add_token(model: Pretrained, token: str, peers: Sequence[str], may_add: bool) -> None:
    """It starts as the mean of its `peers`."""
    if not may_add:
        known = ", ".join(peers[:8]) + ", ..." * (len(peers) > 8)
        raise LexbridgeError(
            f"The model has no token for {token}, only: {known or 'none'}. `adapt` can add one."
        )
    ids = token_ids(model.tokenizer)
    log.warning("The model has no token for this language: adding %s, which is untrained.", token)

    def new_rows(table: np.ndarray) -> dict[str, np.ndarray]:
        return {token: table[[ids[peer] for peer in peers or ids]].mean(axis=0)}

    special = [] if TAG.fullmatch(token) and not model.tokenizer.is_fast else [token]
    model.set_tokens(piece_models(model.tokenizer), [*ids, token], new_rows, special)

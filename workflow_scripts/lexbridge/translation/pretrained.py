"""A published T5, Marian, M2M100 or NLLB model, run by transformers' own classes: opening it,
giving it other tokens, and writing it.
"""

import copy
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForSeq2SeqLM

from lexbridge.atomic import write_json
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, write_manifest
from lexbridge.settings.translation import Decoding
from lexbridge.training.huggingface import model_type, open_config, open_network, open_tokenizer
from lexbridge.translation.direction import with_prefix
from lexbridge.translation.folder import ENGINE, HUGGINGFACE, MARIAN_START
from lexbridge.translation.names import Names
from lexbridge.translation.pretrained_tokenizer import PieceModel, has_pieces, rewrite, token_ids

FAMILIES = ("t5", "marian", "m2m_100")  # transformers' model types; NLLB's is m2m_100
_SPECIAL_IDS = ("pad", "bos", "eos", "decoder_start", "forced_bos", "forced_eos")
_NEVER_WRITTEN = -30.0  # an output bias


@dataclass
class Pretrained:
    network: Any  # a transformers model
    tokenizer: Any
    names: Names | None = None  # of a language that `adapt` has taught it

    @classmethod
    def load(cls, name: str) -> Self:
        config, tokenizer = _read_config(name), open_tokenizer(name)
        if not has_pieces(tokenizer):
            raise LexbridgeError(
                f"{name} has a {type(tokenizer).__name__}. lexbridge takes models that read "
                "subword pieces, and not bytes, as ByT5 does."
            )
        model = cls(_load_network(name, config), tokenizer)
        model.names = Names.load(Path(name), model.languages)
        if getattr(tokenizer, "separate_vocabs", False):
            model._join_vocabularies()
        return model

    @property
    def languages(self) -> list[str] | None:
        """From and to, in the user's codes, once `point` has stored them."""
        return getattr(self.network.config, "lexbridge", {}).get("languages")

    @property
    def prefix(self) -> str:
        """What `point` has stored to go before each source sentence."""
        return self.network.config.lexbridge["prefix"]

    @property
    def positions(self) -> int:
        """The most tokens that a sentence can have. T5 has no limit of its own."""
        return getattr(self.network.config, "max_position_embeddings", 1024) - 2

    def encode(self, pairs: Iterable[Sequence[str]], max_tokens: int) -> Iterator[list[list[int]]]:
        """The ids of each pair that has at most `max_tokens` on either side."""
        tokenizer, forced = self.tokenizer, self.network.generation_config.forced_bos_token_id
        start = [] if forced is None else [forced]
        pairs = iter(pairs)
        while group := list(islice(pairs, 1000)):
            sources, targets = zip(*group, strict=True)
            source_ids = tokenizer([with_prefix(self.prefix, text) for text in sources]).input_ids
            target_ids = tokenizer(text_target=list(targets), add_special_tokens=False).input_ids
            for source, target in zip(source_ids, target_ids, strict=True):
                pair = [source, [*start, *target, tokenizer.eos_token_id]]
                if max(map(len, pair)) <= max_tokens:
                    yield pair

    @torch.no_grad()
    def mean_loss(self, pairs: Iterable[Sequence[str]], max_tokens: int) -> float:
        """The cross-entropy for each target token, as the model is now."""
        total, tokens = 0.0, 0
        for source, target in self.encode(pairs, max_tokens):
            result = self.network(input_ids=torch.tensor([source]), labels=torch.tensor([target]))
            total += result.loss.item() * len(target)
            tokens += len(target)
        return total / max(1, tokens)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        if self.names:
            self.names.save(folder)

    @torch.no_grad()
    def mix_with(self, original: "Pretrained", share: float) -> None:
        """Keep this `share` of each weight's change from the original, and all of a new row."""
        ids, old_ids = token_ids(self.tokenizer), token_ids(original.tokenizer)
        kept = ids.keys() & old_ids.keys()
        rows, old_rows = ([numbers[token] for token in kept] for numbers in (ids, old_ids))
        own_tables = tables(self.network)
        for table, old in zip(own_tables, tables(original.network), strict=True):
            table[rows] = old[old_rows].lerp_(table[rows], share)
        for name, weight in self.network.named_parameters():
            if not any(weight is table for table in own_tables):
                weight.lerp_(original.network.get_parameter(name), 1 - share)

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
        self.set_generation(decoding, max_tokens, adapted=adapted)
        self.save(folder / HUGGINGFACE)
        _export_engine(self, folder / ENGINE)
        repeats = self.network.generation_config.no_repeat_ngram_size
        facts = {
            "languages": self.languages,
            "prefix": self.prefix,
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
            new = old.new_full((height, *old.shape[1:]), default)
            kept = ids.keys() & old_ids.keys()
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


def _read_config(name: str) -> Any:
    """The config of a folder or hub name. Refuses what can't be run, before any weight is read."""
    if (kind := model_type(name)) not in FAMILIES:
        raise LexbridgeError(
            f"{name} is {f'a {kind} model' if kind else 'of no known kind'}. lexbridge takes "
            "T5, Marian (OPUS-MT), M2M100 and NLLB models."
        )
    return open_config(name)


def _load_network(name: str, config: Any) -> Any:
    # On sentence-sized inputs, plain products beat torch's fused attention on the CPU.
    options = {"config": config, "dtype": torch.float32, "attn_implementation": "eager"}
    network = open_network(AutoModelForSeq2SeqLM, name, "embed_positions", **options)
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

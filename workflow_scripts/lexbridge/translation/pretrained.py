"""A published T5, Marian, M2M100 or NLLB model, run by transformers' own classes: opening it,
giving it other tokens, fine-tuning it, and writing it.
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
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM

from lexbridge.atomic import write_json
from lexbridge.corpus.sentences import Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, write_manifest
from lexbridge.settings.translation import Decoding
from lexbridge.training.device import Device
from lexbridge.training.huggingface import model_type, open_config, open_network, open_tokenizer
from lexbridge.training.layers import cross_entropy, draw_candidates
from lexbridge.translation.bitext import Bitext
from lexbridge.translation.direction import with_prefix
from lexbridge.translation.folder import ENGINE, HUGGINGFACE, MARIAN_START
from lexbridge.translation.names import Names
from lexbridge.translation.pretrained_tokenizer import PieceModel, has_pieces, rewrite, token_ids

FAMILIES = ("t5", "marian", "m2m_100")  # transformers' model types; NLLB's is m2m_100
_SPECIAL_IDS = ("pad", "bos", "eos", "decoder_start", "forced_bos", "forced_eos")
_NEVER_WRITTEN = -30.0  # an output bias
_TOKENS_AT_ONCE = 64  # under the full softmax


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


class FineTuner(nn.Module):
    """A transformers model's encoder and decoder, under our cheaper tables and softmax.

    Of the tables, only the rows that `train` uses are trained, and not those of `frozen` ids.
    """

    encoder_is_frozen = False

    def __init__(
        self,
        model: Pretrained,
        train: Bitext,
        device: Device,
        *,
        sparse: bool,
        dropout: float,
        frozen: Sequence[int] = (),
    ) -> None:
        super().__init__()
        network = model.network
        self._model, self._config, self._device = model, network.config, device
        self.encoder, self.decoder = network.get_encoder(), network.get_decoder()
        self._outputs = np.unique(train.target.ids).astype(np.int64)
        trained = np.setdiff1d(np.union1d(self._outputs, train.source.ids), np.array(frozen, int))
        if frozen:  # a new source token must move away from the fixed row that it began as
            self._outputs = np.union1d(self._outputs, trained)
        self._layers, distinct = _token_layers(network), tables(network)
        self.tables: Any = nn.ModuleList(_Table(table, trained) for table in distinct)
        numbers = {id(table): number for number, table in enumerate(distinct)}
        self._table_of = [numbers[id(layer.weight)] for layer in self._layers]
        self.encoder.embed_tokens, self.decoder.embed_tokens = (
            _Lookup(self.tables[number], getattr(layer, "embed_scale", 1.0))
            for number, layer in zip(self._table_of[:2], self._layers, strict=False)
        )
        self._bias = getattr(network, "final_logits_bias", torch.zeros(1, len(distinct[-1])))[0]
        self._bias = self._bias.to(device.where)
        for name, weight in self.named_parameters():
            if "embed_positions" in name:  # Marian's sines, which loading computes anew
                weight.requires_grad_(False)
        self._dropout = dropout
        for name, part in self.named_modules():
            _set_dropout(part, 0.0 if "DenseReluDense" in name else dropout)
        self.to(device.where)
        for part in self.modules():
            if isinstance(part, nn.Embedding) and part.weight.requires_grad:
                convert = _make_sparse if sparse else _densifier(part.weight)
                part.weight.register_post_accumulate_grad_hook(convert)

    def save(self, path: Path) -> None:
        """Write a Hugging Face folder. This ends the training."""
        self.cpu()
        self.encoder.embed_tokens, self.decoder.embed_tokens = self._layers[:2]
        for weight, table in zip(tables(self._model.network), self.tables, strict=True):
            weight.data = table.whole()
        self._model.save(path)

    def loss(
        self, batch: Bitext, rng: np.random.Generator, samples: int | None, smoothing: float
    ) -> Tensor:
        """The sum over target tokens.

        The softmax has every token of the training targets, the batch's source tokens, which a
        model is most tempted to write instead, and `samples` of the rest. Only the first move.
        """
        device, table = self._device, self.tables[self._table_of[2]]
        if self.training and self._dropout:
            torch.manual_seed(int(rng.integers(2**32)))
        states = self._decode(batch)  # [target tokens, size]
        if samples is None and not smoothing and not torch.is_grad_enabled():
            return self._full_loss(states, table.whole(), device.tensor(batch.target.ids).long())
        outputs = np.union1d(self._outputs, batch.target.ids)
        rivals = np.setdiff1d(batch.source.ids, outputs)
        ids, offsets = draw_candidates(np.append(outputs, rivals), len(self._bias), samples, rng)
        candidates = device.tensor(ids)
        with torch.no_grad():
            others = table(candidates[len(outputs) :])
        rows = torch.cat([table(candidates[: len(outputs)]), others])  # [candidates, size]
        # Centring changes no probability, and keeps logits small enough for bf16.
        rows = rows - rows[: len(outputs)].detach().mean(dim=0)
        bias = self._bias[candidates]
        gold = device.tensor(np.searchsorted(outputs, batch.target.ids))
        shifts = bias if offsets is None else bias + device.tensor(offsets)
        loss = cross_entropy(states, rows, gold, shifts, device)
        if smoothing:  # swaps a share of the gold logit for the mean logit of the outputs
            gaps = rows.index_select(0, gold) - rows[: len(outputs)].mean(dim=0)
            loss = loss + smoothing * (states * gaps).sum()
        return loss

    def _full_loss(self, states: Tensor, table: Tensor, gold: Tensor) -> Tensor:
        """A few tokens at a time, and with no copy of the table, which takes 1 GB in NLLB."""
        loss = states.new_zeros(())
        for block, ids in zip(
            states.split(_TOKENS_AT_ONCE), gold.split(_TOKENS_AT_ONCE), strict=True
        ):
            logits = torch.addmm(self._bias, block, table.T)  # [tokens, vocabulary]
            loss += nn.functional.cross_entropy(logits, ids, reduction="sum")
        return loss

    def _decode(self, batch: Bitext) -> Tensor:
        config, device, source, target = self._config, self._device, batch.source, batch.target
        previous = np.roll(target.ids, 1)
        previous[target.starts] = config.decoder_start_token_id
        source_ids = self._padded(source)
        target_ids = self._padded(Sentences(previous, target.lengths))
        mask = device.tensor(np.arange(source_ids.shape[1]) < source.lengths[:, None]).long()
        with device.autocast():
            with torch.set_grad_enabled(torch.is_grad_enabled() and not self.encoder_is_frozen):
                memory = self.encoder(input_ids=source_ids, attention_mask=mask)[0]
            states = self.decoder(
                input_ids=target_ids,
                encoder_hidden_states=memory,
                encoder_attention_mask=mask,
                use_cache=False,
            )[0]
        real = device.tensor(target.owners * states.shape[1] + target.positions)
        scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1
        return states.flatten(0, 1).index_select(0, real).float() * scale

    def _padded(self, sentences: Sentences) -> Tensor:
        """[sentences, longest], filled up with the model's padding token in place of 0."""
        pad = self._config.pad_token_id
        return self._device.tensor(Sentences(sentences.ids - pad, sentences.lengths).padded()) + pad


class _Table(nn.Module):
    """A table of which only some rows are trained. The others cost no gradient and no update."""

    fixed: Tensor  # [tokens, size]
    places: Tensor  # [tokens]: each token's row in `trained`, or -1

    def __init__(self, table: Tensor, trained: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("fixed", table.detach(), persistent=False)
        self.register_buffer("places", torch.full((len(table),), -1), persistent=False)
        self.places[trained] = torch.arange(len(trained))
        self.trained = nn.Embedding.from_pretrained(self.fixed[trained], freeze=False, sparse=True)

    def forward(self, ids: Tensor) -> Tensor:
        if not self.trained.num_embeddings:
            return self.fixed[ids]
        places = self.places[ids]
        rows = self.trained(places.clamp(min=0))
        return torch.where(places[..., None] >= 0, rows, self.fixed[ids])

    def whole(self) -> Tensor:
        """The table as it is now. It is no copy: the trained rows overwrite their first values."""
        self.fixed[self.places >= 0] = self.trained.weight.detach()
        return self.fixed


class _Lookup(nn.Module):
    """Stands in for a stack's embedding. It doesn't own the table, which is thus stored once."""

    def __init__(self, table: nn.Module, scale: float) -> None:
        super().__init__()
        self._look_up, self._scale = table.forward, scale

    def forward(self, ids: Tensor) -> Tensor:
        return self._look_up(ids) * self._scale


def _set_dropout(part: nn.Module, rate: float) -> None:
    """Our one rate takes the place of the model's. It acts on each residual branch's output."""
    if isinstance(part, nn.Dropout):
        part.p = rate
    for name in ("dropout", "activation_dropout", "layerdrop"):
        if isinstance(getattr(part, name, None), float | int):
            is_residual = name == "dropout" and "Attention" not in type(part).__name__
            setattr(part, name, rate if is_residual else 0.0)


def _make_sparse(weight: Tensor) -> None:
    assert weight.grad is not None
    weight.grad = weight.grad.to_sparse(1).coalesce()


def _densifier(table: Tensor) -> Callable[[Tensor], None]:
    """A hook that reuses one dense gradient, since a new one for each lookup is slow to fill."""
    dense = torch.empty_like(table)

    def make_dense(weight: Tensor) -> None:
        assert weight.grad is not None
        weight.grad = dense.zero_().add_(weight.grad)

    return make_dense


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


def _token_layers(network: Any) -> list[Any]:
    """The encoder's embedding, the decoder's, and the output layer."""
    return [network.get_encoder().embed_tokens, network.get_decoder().embed_tokens, network.lm_head]


def tables(network: Any) -> list[torch.nn.Parameter]:
    """The distinct matrices [tokens, size]: one, unless the model leaves some untied."""
    return list({id(layer.weight): layer.weight for layer in _token_layers(network)}.values())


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

"""Word links from a pretrained encoder's similarities. It needs the extra `pretrained`.

Each sentence is encoded alone. A softmax over the cosines of two sentences' subwords, in each
direction, gives their link probabilities, as in awesome-align (Dou and Neubig 2021).
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from lexbridge import progress
from lexbridge.alignment.bitext import TokenPairs
from lexbridge.alignment.decoding import LEAST_PROBABILITY, Alignments
from lexbridge.errors import LexbridgeError
from lexbridge.settings.methods import Compute
from lexbridge.training.device import Device, using_device
from lexbridge.training.huggingface import model_type, open_config, open_network, open_tokenizer

_DEPTH = 2 / 3  # the share of the layers that is run: 8 of 12
_TEMPERATURE = 0.04
_LONGEST_WINDOW = 512
_MOST_SUBWORDS = 12  # of one word
_GROUP_SUBWORDS = 8192  # of the sentence pairs whose vectors are held at once
_BATCH_SUBWORDS = 2048

_Word = list[int]  # its subwords' ids


class _Window(NamedTuple):
    ids: list[int]  # with the special tokens
    used: slice  # the places whose vectors are taken; the others are context


class Encoder:
    """The lower layers of an encoder such as multilingual BERT, from a folder or the hub."""

    def __init__(self, name: str, compute: Compute) -> None:
        kind, config = model_type(name), open_config(name)
        is_encoder = kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not config.is_encoder_decoder
        if not is_encoder or not hasattr(config, "num_hidden_layers"):
            raise LexbridgeError(f"{name} is a {kind} model, and no encoder such as BERT or XLM-R.")
        config.num_hidden_layers = max(1, round(_DEPTH * config.num_hidden_layers))
        options = {"config": config, "dtype": torch.float32, "use_safetensors": True}
        self._network = open_network(AutoModel, name, "pooler", **options)
        self._tokenizer, self._compute = open_tokenizer(name), compute

        probe = self._tokenizer("a", return_special_tokens_mask=True)
        bare = self._tokenizer("a", add_special_tokens=False)["input_ids"]
        start = probe["special_tokens_mask"].index(0)
        self._before = probe["input_ids"][:start]
        self._after = probe["input_ids"][start + len(bare) :]
        # RoBERTa's kind keeps two of its positions for padding.
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW) - 2
        window = min(positions, self._tokenizer.model_max_length, _LONGEST_WINDOW)
        self._room = window - len(self._before) - len(self._after)

    def links(self, pairs: TokenPairs) -> Alignments:
        """Every link that is at all likely. Words should have their case. There are no scores."""
        subwords = self._subwords({word for pair in pairs for side in pair for word in side})
        rows = [row for row, pair in enumerate(pairs) if all(pair)]
        sizes = [sum(len(subwords[word]) for word in chain(*pairs[row])) for row in rows]
        groups = list(_by_size(sizes, _GROUP_SUBWORDS))
        found = []
        compute = self._compute
        place = using_device(
            compute.device, "fp32", compute.threads, jobs_per_gpu=compute.jobs_per_gpu
        )
        with place as device, torch.no_grad(), progress.bar(len(groups)) as step:
            self._network.to(device.where)
            for group in groups:
                sentences = [[subwords[w] for w in side] for n in group for side in pairs[rows[n]]]
                vectors = self._vectors([list(chain(*words)) for words in sentences], device)
                for k, n in enumerate(group):
                    both = slice(2 * k, 2 * k + 2)
                    grid = _probabilities(vectors[both], sentences[both])
                    first, second = np.nonzero(grid > LEAST_PROBABILITY)
                    places = np.stack([np.full_like(first, rows[n]), first, second])
                    found.append((places.astype(np.int32), grid[first, second]))
                step()
        return Alignments.of(found, np.full(len(pairs), np.nan, np.float32))

    def _subwords(self, words: set[str]) -> dict[str, _Word]:
        """A word that gives none, such as a control code, becomes the unknown token."""
        if not words:
            return {}
        spaced = [f" {word}" for word in words]  # byte-level tokenizers mark a word by its space
        split = self._tokenizer(spaced, add_special_tokens=False, split_special_tokens=True)
        unknown = [self._tokenizer.unk_token_id or 0]
        both = zip(words, split["input_ids"], strict=True)
        return {word: ids[:_MOST_SUBWORDS] or unknown for word, ids in both}

    def _vectors(self, sentences: Sequence[list[int]], device: Device) -> list[Tensor]:
        """[subwords, size] for each sentence."""
        windows = [window for ids in sentences for window in self._windows(ids)]
        parts = {}
        for batch in _by_size([len(window.ids) for window in windows], _BATCH_SUBWORDS):
            rows = [torch.tensor(windows[n].ids) for n in batch]
            ids = pad_sequence(rows, True, self._tokenizer.pad_token_id or 0)
            mask = pad_sequence([torch.ones_like(row) for row in rows], True)
            output = self._network(ids.to(device.where), attention_mask=mask.to(device.where))
            for n, states in zip(batch, output.last_hidden_state.cpu(), strict=True):
                parts[n] = states[windows[n].used]
        in_order = torch.cat([parts[n] for n in range(len(windows))])
        return list(in_order.split(list(map(len, sentences))))

    def _windows(self, ids: list[int]) -> Iterator[_Window]:
        """A long sentence is read in overlapping windows, each of which gives its middle."""
        room = self._room
        stride = room if len(ids) <= room else (room + 1) // 2
        for start in range(0, len(ids), stride):
            left = max(0, min(start - room // 4, len(ids) - room))
            first = len(self._before) + start - left
            used = slice(first, first + min(stride, len(ids) - start))
            yield _Window([*self._before, *ids[left : left + room], *self._after], used)


def _by_size(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Groups of items of like size, which fit the budget when padded. The largest come first."""
    order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
    start = 0
    while start < len(order):
        count = max(1, budget // sizes[order[start]])
        yield order[start : start + count]
        start += count


def _probabilities(vectors: Sequence[Tensor], sentences: Sequence[list[_Word]]) -> np.ndarray:
    """[first words, second words]: the mean of each direction's best pair of subwords."""
    # A sentence's mean says mostly which language it is in. The 1 leaves a lone subword a vector.
    first, second = (normalize(v - v.sum(dim=0) / (len(v) + 1)) for v in vectors)
    logits = first @ second.T / _TEMPERATURE
    rows, columns = (np.cumsum([0, *map(len, words[:-1])]) for words in sentences)
    directions = []
    for side in (0, 1):
        by_subword = logits.softmax(dim=side).numpy()
        by_word = np.maximum.reduceat(np.maximum.reduceat(by_subword, rows), columns, axis=1)
        directions.append(by_word)
    return np.mean(directions, axis=0)

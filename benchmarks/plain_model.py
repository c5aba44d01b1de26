"""The encoder-decoder written the obvious way: the peer for speed, and the reference for tests.

It uses the weights of an `EncoderDecoder` and none of its code: fp32, padded batches, dropout on
whole tables, a full softmax at every position, and each source and direction apart.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from lexbridge.corpus.sentences import BOS, EOS
from lexbridge.embeddings.encoder_decoder import EncoderDecoder

_IGNORED = -100


def plain_loss(
    model: EncoderDecoder,
    batch: Sequence[Sequence[Sequence[int]]],
    source: int,
    backward: bool,
    drop: Callable[[int, str, Tensor], Tensor],
) -> Tensor:
    """Generate every language from `source`, one way. `batch` is [language][verse][word]."""
    verses = [n for n, verse in enumerate(batch[source]) if len(verse)]
    sentences = [torch.tensor(batch[source][n]) for n in verses]
    table = drop(source, "encoder", model.tables[source].weight)
    ahead = _read(model.encoder[0], table, sentences)
    behind = _read(model.encoder[1], table, [sentence.flip(0) for sentence in sentences])
    behind = _pad([states[: len(s)].flip(0) for states, s in zip(behind, sentences, strict=True)])
    memory = torch.cat([ahead, behind], dim=2)
    padding = ~_pad([torch.ones(len(sentence), dtype=torch.bool) for sentence in sentences])

    loss = torch.zeros(())
    for target, side in enumerate(batch):
        texts = [torch.tensor([BOS, *side[n], EOS]) for n in verses]
        texts = [text.flip(0) if backward else text for text in texts]
        gold = _pad([text[1:] for text in texts], _IGNORED)
        gold[torch.tensor([len(side[n]) == 0 for n in verses])] = _IGNORED
        table = drop(target, "decoder", model.tables[target].weight)
        states = _read(model.decoders[target], table, [text[:-1] for text in texts])
        scores = (states @ memory.mT).masked_fill(padding[:, None], -torch.inf)
        context = scores.softmax(dim=2) @ memory
        logits = (context + states) @ model.projection.T @ table.T
        loss = loss + functional.cross_entropy(logits.flatten(0, 1), gold.ravel(), reduction="sum")
    return loss


def _read(lstm: torch.nn.Module, table: Tensor, sentences: list[Tensor]) -> Tensor:
    return lstm(functional.embedding(_pad(sentences).T, table))[0].transpose(0, 1)


def _pad(sequences: list[Tensor], value: int = 0) -> Tensor:
    return pad_sequence(sequences, batch_first=True, padding_value=value)

"""Exporting weights to CTranslate2, which does the beam search."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexbridge.corpus.sentences import Vocabulary
from lexbridge.translation.weights import OUTPUT_BIAS, TABLES, Weights, position_table

RESERVED_NAMES = ("<unk>", "<s>", "</s>")  # in the order of their ids


def spelling(unit: str) -> str:
    """CTranslate2 finds reserved tokens by name, so a word spelt like one gets a space."""
    return f"{unit} " if unit in RESERVED_NAMES else unit


def export_engine(weights: Weights, vocabularies: Sequence[Vocabulary], folder: Path) -> None:
    from ctranslate2.specs import Activation, TransformerSpec

    shape, arrays = weights.architecture, weights.arrays
    spec = TransformerSpec.from_config(
        (shape.encoder_layers, shape.decoder_layers),
        shape.heads,
        pre_norm=shape.pre_norm,
        activation=getattr(Activation, shape.activation.upper()),
    )

    def linear(part: Any, name: str) -> None:
        part.weight, part.bias = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = shape.scale_embeddings
        stack.position_encodings.encodings = position_table(shape.size)
        if shape.pre_norm:
            norm(stack.layer_norm, f"{side}_norm")
        for number, layer in enumerate(stack.layer):
            parts: dict[str, Any] = {
                "self": (layer.self_attention, layer.self_attention.linear, ("in", "out")),
                "inner": (layer.ffn, (layer.ffn.linear_0, layer.ffn.linear_1), ("in", "out")),
            }
            if side == "decoder":
                parts["cross"] = layer.attention, layer.attention.linear, ("query", "in", "out")
            for kind, (branch, linears, names) in parts.items():
                norm(branch.layer_norm, f"{side}.{number}.{kind}_norm")
                for part, name in zip(linears, names, strict=True):
                    linear(part, f"{side}.{number}.{kind}_{name}")
    spec.encoder.embeddings[0].weight = arrays[TABLES[0]]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = arrays[TABLES[1]]
    spec.decoder.projection.bias = arrays[OUTPUT_BIAS]
    spec.config.add_source_eos = True
    source, target = ([*RESERVED_NAMES, *map(spelling, side.words)] for side in vocabularies)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))

"""Importing a Hugging Face Marian model, such as one of OPUS-MT's, as a model folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.adaptation.folder import SIDES
from lexbridge.adaptation.package import finish_folder
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.weights import OUTPUT_BIAS, TABLES, Architecture, Weights
from lexbridge.adaptation.words import save_tokenizer
from lexbridge.atomic import replacing_folder
from lexbridge.corpus.vocabulary import Vocabulary
from lexbridge.errors import LexbridgeError

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "swish", "silu": "swish"}
_DECODING = {"beam": 5, "length_penalty": 1.0, "max_tokens": 200}
# Our parts of a layer, and Marian's. Several are stacked.
_PARTS = {
    "self_in": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_out": ["self_attn.out_proj"],
    "self_norm": ["self_attn_layer_norm"],
    "inner_in": ["fc1"],
    "inner_out": ["fc2"],
    "inner_norm": ["final_layer_norm"],
}
_CROSS_PARTS = {
    "cross_query": ["encoder_attn.q_proj"],
    "cross_in": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross_out": ["encoder_attn.out_proj"],
    "cross_norm": ["encoder_attn_layer_norm"],
}


def import_marian(name: str, out: Path, languages: Sequence[str] | None = None) -> None:
    """`name` is a folder or a hub name. `languages` stand in if the model doesn't name its own."""
    model, tokenizer = _load(name)
    config = model.config
    theirs = {key: tensor.float().numpy() for key, tensor in model.state_dict().items()}
    arrays = {
        f"{stack}.{number}.{part}.{field}": np.concatenate(
            [theirs[f"model.{stack}.layers.{number}.{origin}.{field}"] for origin in origins]
        )
        for stack, parts in (("encoder", _PARTS), ("decoder", _PARTS | _CROSS_PARTS))
        for number in range(getattr(config, f"{stack}_layers"))
        for part, origins in parts.items()
        for field in ("weight", "bias")
    }
    if not np.array_equal(theirs["lm_head.weight"], theirs["model.decoder.embed_tokens.weight"]):
        raise LexbridgeError(f"{name} has an output layer apart from its table, which ours can't.")
    numbering = [tokenizer.encoder, getattr(tokenizer, "target_encoder", None) or tokenizer.encoder]
    units = []
    for table, stack, ids, pieces in zip(
        TABLES, ("encoder", "decoder"), numbering, tokenizer.spm_files, strict=True
    ):
        # Marian starts decoding from its padding row, which becomes our BOS.
        start = config.decoder_start_token_id if stack == "decoder" else ids[tokenizer.pad_token]
        reserved = [ids[tokenizer.unk_token], start, ids[tokenizer.eos_token]]
        vocabulary = Vocabulary({piece: 0 for piece, row in ids.items() if row not in reserved})
        rows = [*reserved, *(ids[piece] for piece in vocabulary.words)]
        arrays[table] = theirs[f"model.{stack}.embed_tokens.weight"][rows]
        units.append(Units(vocabulary, Path(pieces).read_bytes()))
    arrays[OUTPUT_BIAS] = theirs["final_logits_bias"][0, rows]

    named = [tokenizer.source_lang, tokenizer.target_lang]
    codes = named if all(code and code.isidentifier() for code in named) else languages or SIDES
    with replacing_folder(out) as folder:
        for side, code in zip(SIDES, codes, strict=True):
            settings = {"language": code, "tokenizer": "none", "truecase": False, "nfkc": False}
            save_tokenizer(folder / side, settings)
        notes = {"tags": [], "decoding": _DECODING, "imported_from": "marian"}
        finish_folder(folder, Weights(_architecture(config, name), arrays), units, notes)


def _load(name: str) -> tuple[Any, Any]:
    config = Path(name) / "config.json"
    if Path(name).exists() and not (
        config.exists() and json.loads(config.read_bytes()).get("model_type") == "marian"
    ):
        raise LexbridgeError(f"{name} is neither a lexbridge model folder nor a Marian one.")
    try:
        from transformers import AutoConfig, MarianMTModel, MarianTokenizer
        from transformers.utils import logging
    except ImportError as error:
        raise LexbridgeError(
            f"{name} is not a lexbridge model folder. To read it as a Marian model, install "
            "lexbridge's extra `marian`."
        ) from error
    logging.disable_progress_bar()
    try:
        if (
            kind := AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        ) != "marian":
            raise LexbridgeError(f"{name} is a {kind} model. Only Marian models can be imported.")
        return MarianMTModel.from_pretrained(name), MarianTokenizer.from_pretrained(name)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise LexbridgeError(f"{name} is no whole model folder, nor on the hub: {cause}") from error


def _architecture(config: Any, name: str) -> Architecture:
    sizes = config.encoder_ffn_dim, config.encoder_attention_heads
    if sizes != (config.decoder_ffn_dim, config.decoder_attention_heads):
        raise LexbridgeError(f"{name}'s encoder and decoder differ in width, which ours can't.")
    if config.activation_function not in _ACTIVATIONS:
        raise LexbridgeError(f"{name} uses {config.activation_function}, which ours lacks.")
    return Architecture(
        config.d_model,
        *sizes,
        config.encoder_layers,
        config.decoder_layers,
        pre_norm=False,
        activation=_ACTIVATIONS[config.activation_function],
        scale_embeddings=config.scale_embedding,
    )

"""Writing a published model as a model folder: for transformers, and for CTranslate2."""

import shutil
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters.transformers import BartLoader, M2M100Loader, T5Loader

from lexbridge.corpus.sentences import Vocabulary
from lexbridge.formats.manifest import TRANSLATION, write_manifest
from lexbridge.settings.translation import Decoding, TextSettings
from lexbridge.translation.folder import ENGINE, HUGGINGFACE, SIDES, WEIGHTS
from lexbridge.translation.pretrained.direction import Direction
from lexbridge.translation.pretrained.model import Pretrained
from lexbridge.translation.pretrained.tokenizer import token_ids
from lexbridge.translation.units import Units
from lexbridge.translation.words import save_tokenizer

MARIAN_START = "<s>"  # what the CTranslate2 copy calls the padding token that Marian starts from
_RAW_TEXT = TextSettings(tokenizer="none", tokenizer_model=None, truecase=False, nfkc=False)


def write_folder(
    model: Pretrained, decoding: Decoding, max_tokens: int, folder: Path, *, adapted: bool
) -> None:
    """Only an `adapted` model is kept from writing the unknown token, which it never saw."""
    config, generation, tokenizer = (
        model.network.config,
        model.network.generation_config,
        model.tokenizer,
    )
    direction = Direction.stored(config)
    assert direction
    max_tokens = min(max_tokens, model.positions)
    suppressed = {tokenizer.pad_token_id, *(generation.suppress_tokens or [])}
    generation.suppress_tokens = sorted(
        suppressed | {tokenizer.unk_token_id} if adapted else suppressed
    )
    generation.max_new_tokens = min(3 * max_tokens // 2, model.positions)
    generation.num_beams, generation.renormalize_logits = decoding.beam, True
    generation.length_penalty = decoding.length_penalty if decoding.beam > 1 else None
    generation.early_stopping = True if decoding.beam > 1 else None  # as CTranslate2 stops
    if decoding.no_repeat_ngram_size is None:  # the model keeps its own
        decoding = decoding.changed(no_repeat_ngram_size=generation.no_repeat_ngram_size)
    generation.no_repeat_ngram_size = decoding.no_repeat_ngram_size
    generation.max_length = generation.forced_eos_token_id = generation.bad_words_ids = None
    generation._from_model_config = False
    model.save(folder / HUGGINGFACE)
    _export_engine(model, folder / ENGINE)
    if config.model_type == "marian":
        _write_marian_sides(model, direction, folder)
    facts = {
        "languages": direction.languages,
        "prefix": direction.prefix,
        "level": "subword",
        "architecture": {
            "family": config.model_type,
            "size": config.d_model,
            "tokens": config.vocab_size,
            "parameters": sum(weight.numel() for weight in model.network.parameters()),
        },
        "decoding": decoding.model_dump() | {"max_tokens": max_tokens},
    }
    write_manifest(folder, TRANSLATION, facts)


@torch.no_grad()
def _export_engine(model: Pretrained, folder: Path) -> None:
    """CTranslate2's own loaders copy the weights. Its guesses at the vocabulary are not needed."""
    network, tokenizer, config = model.network, model.tokenizer, model.network.config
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


def _write_marian_sides(model: Pretrained, direction: Direction, folder: Path) -> None:
    """A Marian model's folder also has the files that one of our Transformer has."""
    vocabulary = Vocabulary(dict.fromkeys(token_ids(model.tokenizer), 0))
    for side, language in zip(SIDES, direction.languages, strict=True):
        save_tokenizer(folder / side, language, _RAW_TEXT)
        Units(vocabulary, (folder / HUGGINGFACE / f"{side}.spm").read_bytes()).save(folder / side)
    shutil.copyfile(folder / HUGGINGFACE / "model.safetensors", folder / WEIGHTS)

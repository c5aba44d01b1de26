"""Published architectures at a tiny size, with random weights and tokenizers of the toy text."""

import io
import json
import re
import shutil

import sentencepiece
import torch
import transformers

from lexbridge.corpus.tokenizers import parse_pieces
from toy import toy_rows

VILLAGE = toy_rows("village", 300)
_WIDTHS = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
_BART_SIZES = {f"{s}_{k}": n for s in ("encoder", "decoder") for k, n in _WIDTHS.items()}
_BART_SIZES |= {"d_model": 32, "init_std": 0.15, "scale_embedding": True}


def _pieces(codes, kind="unigram"):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(
            [row[code] for row in VILLAGE for code in codes] + ["0 1 2 f i ø"] * 9
        ),
        model_writer=model,
        vocab_size=200 * len(codes),
        model_type=kind,
        character_coverage=1.0,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
    )
    proto = parse_pieces(model.getvalue())
    if kind == "unigram":  # so small a text gets few whole words from SentencePiece
        words = {
            f"▁{w}" for row in VILLAGE for code in codes for w in re.findall(r"\w+", row[code])
        }
        for word in sorted(words - {piece.piece for piece in proto.pieces}):
            proto.pieces.add(piece=word, score=-5)
    return proto.SerializeToString(), {piece.piece: piece.score for piece in proto.pieces[3:]}


def _numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def _save(folder, kind, config, tokenizer):
    torch.manual_seed(0)
    network = kind(config)
    if hasattr(network, "final_logits_bias"):
        network.final_logits_bias.normal_(0, 0.3)
    if not getattr(config, "scale_decoder_outputs", True):
        network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight) / 6)
    network.save_pretrained(folder)
    if tokenizer:
        tokenizer.save_pretrained(folder)
    return folder


def t5(folder, **changes):
    reserved = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")]
    sentinels = [(f"<extra_id_{n}>", 0.0) for n in (1, 0)]
    vocabulary = [*reserved, *_pieces(["en", "es"])[1].items(), *sentinels]
    tokenizer = transformers.T5Tokenizer(vocabulary, extra_ids=2)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(tokenizer) + 3,
        decoder_start_token_id=0,
        task_specific_params={"translation_en_to_es": {"prefix": "to Spanish: "}},
        **sizes | changes,
    )
    return _save(folder, transformers.T5ForConditionalGeneration, config, tokenizer)


def untied_t5(folder):
    return t5(folder, tie_word_embeddings=False, feed_forward_proj="gated-gelu")


def marian(folder, *, separate=False):
    folder.mkdir()
    sides = [_pieces([code]) for code in ("en", "es")]
    for name, (model, _) in zip(("source.spm", "target.spm"), sides, strict=True):
        (folder / name).write_bytes(model)
    ids = _numbered(["</s>", "<unk>", *sides[0][1], *sides[1][1], "<pad>"])
    pad, options = ids["<pad>"], {}
    if separate:
        ids, target = (_numbered(["</s>", "<unk>", "<pad>", *scores]) for _, scores in sides)
        (folder / "target_vocab.json").write_text(json.dumps(target))
        pad, options = (
            2,
            {"separate_vocabs": True, "target_vocab_file": str(folder / "target_vocab.json")},
        )
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="es", **options)
    config = transformers.MarianConfig(
        **_BART_SIZES,
        vocab_size=len(ids),
        decoder_vocab_size=len(target if separate else ids),
        share_encoder_decoder_embeddings=not separate,
        activation_function="swish",
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
    )
    return _save(folder, transformers.MarianMTModel, config, tokenizer)


def opus_mt(folder, real):
    """Tiny weights under a real model's config and tokenizer."""
    shutil.copytree(real, folder, copy_function=shutil.copyfile).chmod(0o755)
    config = transformers.MarianConfig.from_pretrained(real, **_BART_SIZES | {"d_model": 8})
    return _save(folder, transformers.MarianMTModel, config, None)


def m2m100(folder):
    folder.mkdir()
    model, scores = _pieces(["en", "es"], "bpe")
    (folder / "sentencepiece.bpe.model").write_bytes(model)
    ids = _numbered(["<s>", "<pad>", "</s>", "<unk>", *scores])
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("vocab.json", "sentencepiece.bpe.model"))
    config = transformers.M2M100Config(**_BART_SIZES, vocab_size=len(ids) + 108)
    tokenizer = transformers.M2M100Tokenizer(*files)
    return _save(folder, transformers.M2M100ForConditionalGeneration, config, tokenizer)


def nllb(folder):
    ids = _numbered(["<s>", "<pad>", "</s>", "<unk>", *_pieces(["en", "es"], "bpe")[1]])
    halves = ((piece[:n], piece[n:]) for piece in ids for n in range(1, len(piece)))
    merges = [pair for pair in halves if all(half in ids for half in pair)]
    languages = ["deu_Latn", "eng_Latn", "spa_Latn"]
    tokenizer = transformers.NllbTokenizer(ids, merges, extra_special_tokens=languages)
    config = transformers.M2M100Config(**_BART_SIZES, vocab_size=len(tokenizer) + 2)
    return _save(folder, transformers.M2M100ForConditionalGeneration, config, tokenizer)

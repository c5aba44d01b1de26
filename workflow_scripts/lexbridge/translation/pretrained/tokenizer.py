"""Reading a Hugging Face tokenizer's pieces, and writing it again with others.

T5 and NLLB keep theirs in `tokenizer.json`. Marian and M2M100 have SentencePiece models, and
number the pieces in `vocab.json`.
"""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from lexbridge.atomic import write_json
from lexbridge.corpus.pieces import parse_pieces
from lexbridge.translation.pretrained.pieces import PieceModel

_PIECE_FILES = {
    "MarianTokenizer": ("source.spm", "target.spm"),
    "M2M100Tokenizer": ("sentencepiece.bpe.model",),
}


def token_ids(tokenizer: Any) -> dict[str, int]:
    """Every token, in the order of the ids."""
    ids = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    return dict(sorted(ids.items(), key=lambda item: item[1]))


def piece_models(tokenizer: Any) -> list[PieceModel]:
    """The source's and the target's, which are one object unless the tokenizer is Marian's."""
    if tokenizer.is_fast:
        backend = tokenizer.backend_tokenizer
        model, added = json.loads(backend.to_str())["model"], tokenizer.get_added_vocab()
        is_bpe = model["type"] == "BPE"
        scores = {p: -n for p, n in model["vocab"].items()} if is_bpe else dict(model["vocab"])
        scores = {piece: score for piece, score in scores.items() if piece not in added}
        normalize = backend.normalizer.normalize_str if backend.normalizer else str
        return [PieceModel(scores, is_bpe, normalize)] * 2
    if hasattr(tokenizer, "spm_source"):
        return [
            _from_sentencepiece(tokenizer.spm_source),
            _from_sentencepiece(tokenizer.spm_target),
        ]
    return [_from_sentencepiece(tokenizer.sp_model)] * 2


def rewrite(
    tokenizer: Any,
    models: Sequence[PieceModel],
    tokens: Sequence[str],
    special: Collection[str],
    folder: Path,
) -> Any:
    """Save the tokenizer to `folder` with these `tokens` and piece `models`, and open it there.

    `special` are those of the tokens that become special. All else stays, normalisation included.
    """
    tokenizer.save_pretrained(folder)
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    if tokenizer.is_fast:
        ids = {token: number for number, token in enumerate(tokens)}
        _rewrite_json(folder / "tokenizer.json", models[0], ids)
    else:
        # M2M100 numbers its languages after all else, and Marian's converters expect <pad> there.
        languages = getattr(tokenizer, "lang_token_to_id", {})
        last = list(languages) or [tokenizer.pad_token]
        ids = {token: n for n, token in enumerate([*(t for t in tokens if t not in last), *last])}
        write_json(folder / "vocab.json", {t: n for t, n in ids.items() if t not in languages})
        for name, model in zip(_PIECE_FILES[type(tokenizer).__name__], models, strict=False):
            _rewrite_sentencepiece(folder / name, model)
    added = settings.pop("added_tokens_decoder", {}).values()
    if added:
        settings["added_tokens_decoder"] = {ids[token["content"]]: token for token in added}
    write_json(folder / "tokenizer_config.json", settings)
    (folder / "added_tokens.json").unlink(missing_ok=True)
    rewritten = AutoTokenizer.from_pretrained(folder)
    if special:
        rewritten.add_special_tokens({"extra_special_tokens": list(special)}, False)
    return rewritten


def _from_sentencepiece(processor: Any) -> PieceModel:
    proto = parse_pieces(processor.serialized_model_proto())
    scores = {p.piece: p.score for p in proto.pieces if p.type == p.NORMAL}
    is_bpe = proto.trainer_spec.model_type == proto.trainer_spec.BPE
    return PieceModel(scores, is_bpe, processor.normalize)


def _rewrite_sentencepiece(path: Path, model: PieceModel) -> None:
    proto = parse_pieces(path.read_bytes())
    reserved = {p.piece: p.type for p in proto.pieces if p.type != p.NORMAL}
    proto.ClearField("pieces")
    for piece, kind in reserved.items():
        proto.pieces.add(piece=piece, type=kind)
    for piece, score in model.scores.items():
        if piece not in reserved:
            proto.pieces.add(piece=piece, score=score)
    path.write_bytes(proto.SerializeToString())


def _rewrite_json(path: Path, model: PieceModel, ids: dict[str, int]) -> None:
    whole = json.loads(path.read_bytes())
    stored = whole["model"]
    if model.is_bpe:
        new = [piece for piece in model.scores if piece not in stored["vocab"]]
        merges = [*stored["merges"], *([p[:n], p[n:]] for p in new for n in range(1, len(p)))]
        stored["merges"] = [[a, b] for a, b in merges if a in ids and b in ids and a + b in ids]
        stored["vocab"] = ids
    else:
        stored["unk_id"] = ids[stored["vocab"][stored["unk_id"]][0]]
        stored["vocab"] = [[token, model.scores.get(token, 0.0)] for token in ids]
    for token in whole["added_tokens"]:
        token["id"] = ids[token["content"]]
    for token in (whole["post_processor"] or {}).get("special_tokens", {}).values():
        token["ids"] = [ids[name] for name in token["tokens"]]
    write_json(path, whole)

"""A small Marian model, built and trained here, stands in for OPUS-MT."""

import io
import json
import shutil
import subprocess
import sys

import pytest
import sentencepiece
import torch

from lexbridge.adaptation.marian import import_marian
from lexbridge.adaptation.transformer import Transformer
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.weights import Weights
from lexbridge.api import LexbridgeError, translate
from lexbridge.cli import main
from lexbridge.corpus.vocabulary import BOS, EOS
from toy import CPU, ROOT, logits_of, toy_rows, write_side

transformers = pytest.importorskip("transformers")

VILLAGE, SCIENCE = toy_rows("village", 1000), toy_rows("science", 1500)
SMALL = """
translation:
  vocabulary: {subword: 300}
  held_out: 30
  training: {learning_rates: [0.006], batch_size: 400}
  fine_tuning: {min_updates: 500, dropout: 0}
systems:
  lexbridge: {training: {epochs: 1, dropout: 0, table_rate_factor: 1}}
"""


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    folder, ids = tmp_path_factory.mktemp("marian"), {"</s>": 0, "<unk>": 1}
    for side, code in (("source", "en"), ("target", "es")):
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(row[code] for row in VILLAGE),
            model_writer=model,
            vocab_size=250,
            hard_vocab_limit=False,
            minloglevel=2,
        )
        (folder / f"{side}.spm").write_bytes(model.getvalue())
        pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        for piece in pieces.id_to_piece(list(range(3, len(pieces)))):
            ids.setdefault(piece, len(ids))
    pad = ids["<pad>"] = len(ids)
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="es")
    widths = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        **{f"{s}_{key}": value for s in ("encoder", "decoder") for key, value in widths.items()},
        vocab_size=len(ids),
        d_model=32,
        activation_function="swish",
        scale_embedding=True,
        dropout=0,
        init_std=0.1,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    model.final_logits_bias.normal_(0, 0.3)
    optimizer = torch.optim.Adam(model.parameters(), 0.006)
    for step in range(400):
        rows = VILLAGE[step % 62 * 16 :][:16]
        english, spanish = ([row[code] for row in rows] for code in ("en", "es"))
        batch = tokenizer(english, text_target=spanish, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == pad] = -100
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    saved = folder / "opus mt"
    model.save_pretrained(saved)
    tokenizer.save_pretrained(saved)
    return saved, model.eval(), tokenizer


@pytest.fixture(scope="module")
def imported(marian, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported") / "model"
    import_marian(str(marian[0]), folder)
    return folder


@torch.no_grad()
def test_logits_agree_with_transformers(marian, imported):
    _, theirs, tokenizer = marian
    ours = Transformer(Weights.load(imported / "weights.safetensors"), CPU)
    units = [Units.load(imported / side) for side in ("source", "target")]
    order = tokenizer.convert_tokens_to_ids(["<unk>", "<pad>", "</s>", *units[1].vocabulary.words])
    for row in [*VILLAGE[:3], *SCIENCE[:3]]:
        source, target = (
            own.vocabulary.encode(own.split(row[code].split()))
            for own, code in zip(units, ("en", "es"), strict=True)
        )
        expected = theirs(**tokenizer(row["en"], text_target=row["es"], return_tensors="pt")).logits
        found = logits_of(ours, [*source, EOS], [BOS, *target])
        assert torch.allclose(found, expected[0][:, order], atol=1e-3)


def test_greedy_translations_agree_with_transformers(marian):
    folder, theirs, tokenizer = marian
    lines = [row["en"] for row in VILLAGE[:5]]
    batch = tokenizer(lines, padding=True, return_tensors="pt")
    generated = theirs.generate(**batch, num_beams=1, max_new_tokens=80)
    expected = tokenizer.batch_decode(generated, skip_special_tokens=True)
    assert list(translate(folder, lines, beam=1)) == expected


def test_translate_answers_line_for_line_and_as_the_documented_recipe(imported):
    line = VILLAGE[0]["en"]
    text = f"\ufeff{line}\r\n\r\n{'dog ' * 1000}\r\n{line}"
    command = [sys.executable, "-m", "lexbridge", "translate", imported]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    first, empty, long, last, end = done.stdout.decode().split("\n")
    assert (first, empty, end) == (last, "", "")
    assert long
    assert b"translating 200 at a time" in done.stderr

    recipe = (ROOT / "docs/adapting.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    names = {"folder": str(imported), "words": line}
    exec(recipe, names)
    assert names["translation"] == first


def test_adapting_learns_the_new_domain_and_shows_what_is_forgotten(marian, tmp_path, capsys):
    def table(name, rows):
        pairs = [{"both": f"{row['en']}\t{row['es']}"} for row in rows]
        return str(write_side(tmp_path / name, pairs, "both"))

    (tmp_path / "small.yaml").write_text(SMALL)
    out = tmp_path / "the lab's model"
    command = ["adapt", str(marian[0]), "--parallel", table("lab.tsv", SCIENCE[:500])]
    for code in ("en", "es"):
        command += ["--mono", f"{code}={write_side(tmp_path / code, SCIENCE[550:], code)}"]
    command += ["--test", table("new.tsv", SCIENCE[500:550]), "--test", table("old", VILLAGE[:50])]
    command += ["--out", str(out), "--config", str(tmp_path / "small.yaml")]
    assert main(command) == 0
    printed = capsys.readouterr()
    new, old = json.loads((out / "scores.json").read_bytes())
    assert new["after"]["bleu"] > max(30, new["before"]["bleu"] + 20)
    assert old["after"]["bleu"] < old["before"]["bleu"] - 20
    assert f"new.tsv (50 sentences): BLEU {new['before']['bleu']:.1f} before" in printed.out
    assert "localrule" not in printed.err

    # A failed rerun leaves the model as it was, and the folder works wherever it is put.
    before = (out / "weights.safetensors").read_bytes()
    (tmp_path / "lab.tsv").write_bytes("犬\t猫。".encode("shift_jis"))
    assert main(command) == 1
    assert f"{tmp_path / 'lab.tsv'} is not UTF-8" in capsys.readouterr().err
    assert (out / "weights.safetensors").read_bytes() == before
    shutil.rmtree(f"{out}.work")
    moved = out.rename(tmp_path / "elsewhere")
    assert "estudiante" in next(translate(moved, ["The student used the machine."]))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("target/vocabulary.tsv", lambda text: text + "more\t0\n", "from different models"),
        ("lexbridge.json", lambda text: text.replace('"format": 1', '"format": 2'), "newer"),
        ("source/words.json", lambda text: text[:9], "not a whole model folder"),
    ],
)
def test_a_damaged_folder_is_refused(imported, tmp_path, name, change, message):
    copy = shutil.copytree(imported, tmp_path / "copy")
    (copy / name).write_text(change((copy / name).read_text("utf-8")), "utf-8")
    with pytest.raises(LexbridgeError, match=message):
        translate(copy, ["dog"])


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(LexbridgeError, match="neither a lexbridge model folder nor a Marian"):
        translate(tmp_path, ["dog"])

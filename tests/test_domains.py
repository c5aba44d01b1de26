import gzip
import io
import json
import tarfile
from collections import Counter
from pathlib import Path

import pytest
import yaml

from lexbridge.corpus.segments import Row
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.corpus.text import capitalise, learn_casing, truecase
from lexbridge.corpus.tokenizers import learn_pieces, thinned
from lexbridge.evaluation.translation import Scorer, term_recall
from lexbridge.pipelines import domains
from lexbridge.pipelines.domains import hold_out, sample_rows
from lexbridge.settings.translation import Domain, TextSettings
from lexbridge.translation.units import Units, WordTokenizer, save_tokenizer
from project import Project
from recipes import recipe_pairs, write_pairs
from toy import ROOT, toy_rows

MOSES = TextSettings(tokenizer="moses", tokenizer_model=None, truecase=True, nfkc=False)
KYTEA = TextSettings(tokenizer="kytea", tokenizer_model="ja.mod", truecase=False, nfkc=True)
PAPER = yaml.safe_load((ROOT / "configs/paper.yaml").read_bytes())
PAPER_DOMAINS = yaml.safe_dump(
    {
        "domains": PAPER["domains"] | {"aspec": PAPER["domains"]["aspec"] | {"limit": 5}},
        "translation": {"source_domain": "jesc", "target_domain": "aspec"},
        "targets": ["table3.csv"],
    }
)


@pytest.mark.slow
def test_the_papers_corpora_are_read_in_their_layouts(tmp_path):
    project = Project(tmp_path)
    texts = [f"my results/work/domains/{name}/text" for name in ("jesc", "aspec")]
    assert "apply at https://" in project.run(texts[1], overlay=PAPER_DOMAINS, fails=True)

    (project.data / "jesc").mkdir(parents=True)
    with tarfile.open(project.data / "jesc/split.tar.gz", "w:gz") as tar:
        parts = {"train": '"wait\t待て\nyes\t\nno\tいや\ngo\t行け\n', "dev": "no\tいいえ\n"}
        for name, text in (parts | {"test": "hi\tやあ\n"}).items():
            entry = tarfile.TarInfo(f"split/{name}")
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    files = {
        f"train/train-{n}": [f"0.9 ||| D ||| 1 ||| 文{n}{k} ||| s{n}{k}" for k in "ab"]
        for n in "123"
    }
    files |= {f"{name}/{name}": [f"D ||| 1 ||| {name}文 ||| {name}"] for name in ("dev", "test")}
    for name, lines in files.items():
        path = project.data / "aspec" / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")
    output = project.run(*texts, overlay=PAPER_DOMAINS)

    def lines(domain, name):
        return (tmp_path / texts[domain] / name).read_text("utf-8").splitlines()

    assert (lines(0, "train.en"), lines(0, "train.ja")) == (['"wait', "go"], ["待て", "行け"])
    assert "1 pairs that share a sentence with a dev or test set" in output
    assert lines(1, "train.en") == ["s1a", "s1b", "s2a", "s2b", "s3a"]
    assert lines(1, "dev.ja") == ["dev文"]


def test_held_out_parts_share_no_sentence_and_follow_the_seed():
    pairs = [Row(str(n), (f"en{n // 2}", f"ja{n // 3}")) for n in range(600)]
    parts = hold_out(pairs, {"dev": 20, "test": 100}, 0)
    assert [len(part) for part in parts.values()] == [20, 60]
    assert len({text for part in parts.values() for pair in part for text in pair.texts}) == 160
    assert parts != hold_out(pairs, {"dev": 20, "test": 100}, 1)


def test_larger_samples_hold_the_smaller():
    assert sample_rows(100, 10, 0) < sample_rows(100, 30, 0) < sample_rows(100, 500, 0)


def test_truecasing():
    casing = learn_casing(s.split() for s in ["The dog saw the Pope .", "Tom and I met Tom ."])
    tokens = ['"', "The", "Dog", "!", "TOM", "ran", ".", "Unseen", "one"]
    cased = truecase(tokens, casing)
    assert cased == ['"', "the", "Dog", "!", "Tom", "ran", ".", "Unseen", "one"]
    assert capitalise(cased)[:2] == ['"', "The"]


def test_moses_words_join_back(tmp_path):
    save_tokenizer(tmp_path, "en", MOSES)
    sentence = 'He said, "R & D isn\'t cheap" (twice).'
    assert WordTokenizer(tmp_path).join(WordTokenizer(tmp_path).split(sentence)) == sentence


def test_kytea_words_and_bleu(tmp_path, data_file):
    save_tokenizer(tmp_path / "a folder", "ja", KYTEA, data_file("kytea/ja.mod.gz"))
    words = WordTokenizer(tmp_path / "a folder")
    assert words.split("私は　１匹の犬を見た。") == [
        "私",
        "は",
        "1",
        "匹",
        "の",
        "犬",
        "を",
        "見",
        "た",
        "。",
    ]
    assert words.join(["New", "York", "に", "行く", "。"]) == "New Yorkに行く。"
    scorer = Scorer(["私は１匹の犬を見た。"], "ja", words.split)
    assert scorer.scores(["私 は1匹 の犬を見 た 。"])["bleu"] == pytest.approx(100)


def test_a_file_that_is_no_kytea_model_is_refused(tmp_path, write):
    save_tokenizer(tmp_path, "ja", KYTEA, write("page.gz", gzip.compress(b"<html>")))
    with pytest.raises(Exception, match="not a KyTea model"):
        WordTokenizer(tmp_path).split("犬")


@pytest.mark.parametrize("size", [5, 150, 10**5])
def test_pieces_are_learnt_at_any_size_and_join_back(size):
    words = Counter(word for row in toy_rows("village", 300) for word in row["es"].split())
    units = Units(Vocabulary({}), learn_pieces(words, size))
    assert units.join(units.split(list(words))) == list(words)
    assert learn_pieces(words, size) == units.pieces


def test_a_large_text_is_thinned_in_proportion_and_keeps_its_rare_words():
    words = Counter({"a": 600, "犬": 200, "b": 100, "ø": 1, "cdefghijklmnop": 1})  # 4,022 bytes
    assert thinned(words, 4022) == thinned(words, 10**9) == words
    assert thinned(words, 2011) == {"a": 300, "犬": 100, "b": 50, "ø": 1, "cdefghijklmnop": 1}


def test_sentencepiece_gets_only_the_thinned_text(monkeypatch):
    import sentencepiece

    train, totals = sentencepiece.SentencePieceTrainer.train, []

    def counting(input, **options):
        totals.append(sum(map(int, Path(input).read_text("utf-8").split()[1::2])))
        train(input=input, **options)

    monkeypatch.setattr(sentencepiece.SentencePieceTrainer, "train", counting)
    monkeypatch.setattr("lexbridge.corpus.tokenizers._MOST_BYTES", 6000)
    words = Counter({"dog": 30000, "cat": 20000, "øl": 1})
    units = Units(Vocabulary({}), learn_pieces(words, 100))
    assert totals == [600 + 400 + 1]
    assert all(map(units.is_piece, units.split(list(words))))


def test_a_common_word_that_begins_no_other_is_one_piece():
    words = Counter(word for row in toy_rows("village", 300) for word in row["en"].split())
    units = Units(Vocabulary({}), learn_pieces(words + Counter({",": 500, "also": 500}), 150))
    assert units.split([",", "also"]) == ["▁,", "▁also"]
    assert (units.respell("▁also"), "".join(units.respell("also"))) == (["▁also"], "also")


def test_unknown_is_one_token_that_never_matches():
    scores = Scorer(["a b c d unk"], "en").scores(["a b c d <unk>"])
    assert scores["length_ratio"] == 1
    assert scores["bleu"] == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


@pytest.mark.parametrize(
    ("code", "reference", "tokenizer"),
    [
        ("jap", "私は犬を見た。", "char"),
        ("zho", "我看见了一只狗。", "zh"),
        ("target", "A dog (犬).", "13a"),
        ("bo", "ངས་ཁྱི་ཞིག་མཐོང་།", "char"),
        ("ii", "ꉢꈌꂷꊿꃅ", "char"),
        ("nod", "ᨣᩴᩤᨾᩮᩬᩥᨦ", "char"),
        ("jv", "ꦲꦏꦸꦮꦼꦫꦸꦃꦲꦱꦸ", "char"),
        ("am", "እኔ፡ትናንት፡በመንገድ፡ላይ፡አንድ፡ውሻ፡አየሁ።", "char"),
    ],
)
def test_the_metric_follows_the_script(code, reference, tokenizer):
    scores = Scorer([reference], code).scores([reference])
    assert f"tok:{tokenizer}|" in scores["bleu_signature"]
    assert scores["bleu"] == pytest.approx(100)


def test_the_bootstrap_tells_a_real_margin_from_none():
    references = [row["en"] for row in toy_rows("village", 60)]
    half = [line if n % 2 else "no" for n, line in enumerate(references)]
    other = ["no" if n % 2 else line for n, line in enumerate(references)]
    base, better, level = Scorer(references, "en").bootstrap([half, references, other])
    assert base[1] is None
    assert better[1] < 0.01 < level[1]


def test_new_term_recall():
    assert term_recall([["a", "Ion", "ion", "flux"]], [["a", "ion", "b"]], {"a"}) == pytest.approx(
        100 / 3
    )


def test_held_out_pairs_are_not_counted_as_repeats(tmp_path):
    pairs = list(dict(recipe_pairs(100)).items())
    paths = write_pairs(tmp_path, pairs)
    domain = Domain(train=[{"en": "en", "es": "es"}])
    domains.read(domain, paths, ["en", "es"], 5, 0, tmp_path / "text")
    tally = json.loads((tmp_path / "text" / domains.TALLY).read_bytes())
    assert tally["left_out"] == {"held out for a dev or test set": 10}
    assert tally["used"] == len(pairs) - 10

"""A setting that `embed` accepts takes effect, and a rerun notices all that its result rests on."""

import json
import shutil

import pytest

from lexbridge.api import LexbridgeError, embed
from lexbridge.lexicon.induction import weights_file
from lexbridge.pipelines import cache
from lexbridge.weights import shipped_file
from toy import toy_rows, write_side

ROWS = [*toy_rows("village", 60), {"es": "El perro+gato no corrió.", "en": "The dog didn't run."}]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    return {code: write_side(folder / code, ROWS, code) for code in ("es", "en")}


@pytest.fixture(scope="module")
def plain(files, tmp_path_factory):
    return embed(files, tmp_path_factory.mktemp("plain") / "out", cores=1)


@pytest.fixture
def embed_with(files, tmp_path, write):
    def run(settings, text=files, **options):
        config = write("config.yaml", json.dumps(settings))
        return embed(text, tmp_path / "out", config=config, cores=1, **options)

    return run


@pytest.mark.parametrize("group", ["language_defaults", "languages"])
@pytest.mark.parametrize(
    ("setting", "code", "word"),
    [
        ({"tokenizer": "moses"}, "en", "didn"),
        ({"letters": "+"}, "es", "perro+gato"),
        ({"lowercase": False}, "en", "The"),
    ],
    ids=["tokenizer", "letters", "lowercase"],
)
def test_a_languages_setting_decides_its_words(plain, embed_with, group, setting, code, word):
    lexicon = embed_with({group: {code: setting} if group == "languages" else setting})
    assert word in set(lexicon.words(code)) - set(plain.words(code))


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ({"language_defaults": {"max_tokens": 8}}, "lexicon.es-en.tsv"),
        ({"vocabulary": {"min_count": 3}}, "lexicon.es-en.tsv"),
        ({"split": {"train": 30}}, "lexicon.es-en.tsv"),
        ({"split": {"train_on_dev": False}}, "lexicon.es-en.tsv"),
        ({"aligner": {"unordered_rounds": 4}}, "lexicon.es-en.tsv"),
        ({"aligner": {"ordered_rounds": 1}}, "lexicon.es-en.tsv"),
        ({"methods": {"lexbridge": {"size": 8}}}, "en.vec"),
        ({"seeds": [2]}, "en.vec"),
    ],
    ids=str,
)
def test_a_setting_changes_the_result_of_a_rerun(plain, embed_with, tmp_path, settings, file):
    shutil.copytree(plain.folder.parent, tmp_path, dirs_exist_ok=True)
    assert (embed_with(settings).folder / file).read_bytes() != (plain.folder / file).read_bytes()


def test_a_language_is_read_in_its_own_encoding(embed_with, files, write):
    spanish = write("es", files["es"].read_text("utf-8").encode("latin-1"))
    lexicon = embed_with({"languages": {"es": {"encoding": "latin-1"}}}, files | {"es": spanish})
    assert "corrió" in lexicon.words("es")


def test_the_dictionary_is_read_in_its_own_encoding(embed_with, write):
    gold = write("gold.txt", "corrió run\n".encode("latin-1"))
    lexicon = embed_with({"evaluation": {"dictionary_encoding": "latin-1"}}, dictionary=gold)
    assert lexicon.summary["dictionary"]["coverage"] == 100


def test_a_tokenizer_that_a_language_is_given_is_not_exchanged(embed_with, files, tmp_path):
    unspaced = [{"ja": row["ja"].replace(" ", "")} for row in toy_rows("village", 61)]
    text = {"ja": write_side(tmp_path / "ja", unspaced, "ja"), "en": files["en"]}
    with pytest.raises(LexbridgeError, match="`words` doesn't find its words"):
        embed_with({"languages": {"ja": {"tokenizer": "words"}}}, text)


def test_a_language_of_the_text_cannot_be_removed(embed_with):
    with pytest.raises(LexbridgeError, match="`es` is not defined"):
        embed_with({"languages": {"es": None}})


@pytest.mark.parametrize("changed", ["embed", "split", "aligners", "links", "ranker"])
def test_a_rerun_notices_new_code_and_weights(embed_with, tmp_path, monkeypatch, caplog, changed):
    weights = {"links": tmp_path / "links", "ranker": tmp_path / "ranker"}
    shutil.copy(shipped_file("link_classifier"), weights["links"])
    shutil.copy(weights_file(None), weights["ranker"])
    files = {"link_classifier": weights["links"]}
    monkeypatch.setattr(cache, "shipped_file", lambda name: files.get(name, shipped_file(name)))

    def learns():
        caplog.clear()
        embed_with({"ranker": {"weights": str(weights["ranker"])}})
        return "Aligning the words" in caplog.messages

    assert [learns(), learns()] == [True, False]
    if changed in weights:
        weights[changed].write_bytes(weights[changed].read_bytes() + b" ")
    else:
        monkeypatch.setitem(cache._REVISIONS, changed, cache._REVISIONS[changed] + 1)
    assert learns()

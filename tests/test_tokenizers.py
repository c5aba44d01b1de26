import pytest

from lexbridge.corpus.tokenizers import make_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import Tokenizing
from lexbridge.stages.tokenizing import tokenize

SETTINGS = Tokenizing(tokenizer="none", letters="", lowercase=True, max_tokens=3)


def test_moses_does_not_escape():
    found = make_tokenizer("moses", "de")('Er sagte: "A & B".')
    assert " ".join(found) == 'er sagte : " a & b " .'


def test_moses_ignores_region_and_curly_apostrophes():
    assert make_tokenizer("moses", "FR_ca")("l\u2019eau") == ["l'", "eau"]


def test_none_keeps_tokens_and_case():
    assert make_tokenizer("none", "xx", lowercase=False)("Ka=7a: &amp;") == ["Ka=7a:", "&amp;"]


@pytest.mark.parametrize(
    ("model", "text", "tokens"),
    [
        ("udpipe/es.udpipe", "Vino del monte. Y habló.", "vino de el monte . y habló ."),
        ("udpipe/ja.udpipe", "神は光を見た。", "神 は 光 を 見 た 。"),
        ("samples/french-partut-ud-2.4-190531.udpipe", "L\u2019eau du lac", "l' eau de le lac"),
    ],
)
def test_udpipe(data_file, model, text, tokens):
    assert make_tokenizer("udpipe", "xx", data_file(model))(text) == tokens.split()


def test_a_web_page_is_no_udpipe_model(write):
    with pytest.raises(LexbridgeError, match="not a UDPipe model"):
        make_tokenizer("udpipe", "en", write("en.udpipe", "<html></html>"))


def test_long_verses_are_skipped(write, tmp_path):
    tokenize(
        SETTINGS,
        write("in.tsv", "1\tA b c\n2\ta b c d\n"),
        None,
        tmp_path / "out.tsv",
        tmp_path / "used",
    )
    assert (tmp_path / "out.tsv").read_text() == "1\ta b c\n"


@pytest.mark.parametrize("tokenizer", ["none", "moses"])
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ja", "少年は森で大きい石を見つけた。"),
        ("zh", "他昨天在森林里找到了一块石头"),
        ("th", "เด็กชายพบก้อนหินในป่า"),
    ],
)
def test_unsegmented_text_is_never_one_token(write, tmp_path, tokenizer, language, text):
    settings = SETTINGS.changed(tokenizer=tokenizer, max_tokens=99)
    with pytest.raises(LexbridgeError, match="without spaces"):
        tokenize(
            settings,
            write(f"{language}.tsv", f"1\t{text}\n"),
            None,
            tmp_path / "out.tsv",
            tmp_path / "used",
        )

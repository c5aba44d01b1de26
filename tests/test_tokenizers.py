import gzip
import random
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexbridge.corpus.markup import token_spans
from lexbridge.corpus.text import RULES, needs_segmenting, normalise
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.corpus import tokenize
from lexbridge.settings.corpus import Tokenizing

STORED = Path(__file__).parent / "stored"
SETTINGS = Tokenizing(tokenizer="none", letters="", lowercase=True, max_tokens=3)


@pytest.fixture
def trained(write):
    def make(name, language, sentences, translations=()):
        learnt = Tokenizer(name, language).learn(sentences, translations)
        return Tokenizer(name, language, write("model", learnt.model))

    return make


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("sw", "Ng’ombe, 'don't' go!", "ng'ombe , ' don't ' go !"),
        ("hi", "हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("he", 'עִבְרִית צה"ל צה״ל ג׳ון "כן"', 'עִבְרִית צה"ל צה״ל ג׳ון " כן "'),
        ("fa", "می\u200cخواهم کتــاب", "می\u200cخواهم کتاب"),
        ("mn", "ᠬᠠᠷ\u180eᠠ", "ᠬᠠᠷ\u180eᠠ"),
        ("hy", "Ինչո՞ւ", "ինչո՞ւ"),
        ("ca", "El col·legi de l'avi · fi", "el col·legi de l' avi · fi"),
        ("zh", "约翰·史密斯", "约翰 · 史密斯"),
        ("xx", "ma˥˩ ta\ua789k a\ue000b", "ma˥˩ ta\ua789k a\ue000b"),
        ("en", "I ❤\ufe0fyou 👍🏽", "i ❤\ufe0f you 👍🏽"),
        ("en", "a\u200bb c\u200ed of\ufb01ce", "a b cd office"),
        ("fr-CA", "Qu’il lise l`Éternel aujourd'hui", "qu' il lise l' éternel aujourd'hui"),
        ("it", "dell'acqua, un po` d'oro", "dell' acqua , un po ' d' oro"),
        ("en", "run `ls` now", "run ` ls ` now"),
        ("uz", "o‘zbek ‘ha’", "o'zbek ‘ ha '"),
        ("fi", "EU:n jäsen: on", "eu:n jäsen : on"),
        ("tr", "İki Işık ILIK", "iki ışık ılık"),
        ("az_Latn", "İki Işıq", "iki ışıq"),
        ("en", "İzmir Is", "izmir is"),
        ("el", "ΟΔΟΣ ΣΟΦΟΣ.", "οδος σοφος ."),
        ("xx", "J\u030ca", "\u01f0a"),
    ],
)
def test_words_follow_unicode_and_the_language(language, text, tokens):
    assert Tokenizer("words", language)(text) == tokens.split(" ")
    assert Tokenizer("words", language)(unicodedata.normalize("NFD", text)) == tokens.split(" ")


def test_further_letters():
    assert Tokenizer("words", "xx")("s7a-ta=ni: gi'.") == [
        "s7a",
        "-",
        "ta",
        "=",
        "ni",
        ":",
        "gi",
        "'",
        ".",
    ]
    tokenizer = Tokenizer("words", "xx", letters="-=:'^]~")
    assert tokenizer("s7a-ta=ni: gi'. a^] Ma~ma") == ["s7a-ta=ni:", "gi'", ".", "a^]", "ma~ma"]
    assert Tokenizer("words", "xx", letters="$`")("$ama `a ta`") == ["$ama", "'a", "ta'"]


@pytest.mark.parametrize("name", ["words", "moses"])
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Open %s at %1$d, %-10.3lf %(user)s %<PRIu32> %1 %@", "open at ,"),
        ("%sfile %s's size %H %PRODUCTNAME", "file size"),
        ("Hi {name} {0} {} {n:>4d} {{ user.name }} ${home} $path %{count}", "hi"),
        (
            '<b>Bold</b><i>text</i> <u>S</u>ave<br/>now <a href="x y">here</a>',
            "bold text save now here",
        ),
        ("<ui>Menu</ui> &lt;b&gt;caf&eacute;&nbsp;noir", "menu café noir"),
        (
            "S_peichern &Save Spei&chern _Open E_xit ~Print",
            "speichern save speichern open exit print",
        ),
        ("Файл (_F) О_ткрыть", "файл открыть"),
        ("one\\ntwo :func:`", "one two `"),
        ("(51:3) Have mercy", "have mercy"),
    ],
)
def test_markup_is_no_word_and_breaks_none(name, text, tokens):
    assert Tokenizer(name, "en")(text) == tokens.split()


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "R&D at AT&T, rock&roll, you & me", "r&d at at&t , rock & roll , you & me"),
        ("en", "50% of 5 % or $5, US$3bn", "50 % of 5 % or $ 5 , us $ 3bn"),
        ("de", "eine 50%ige, 5 %ige", "eine 50 % ige , 5 % ige"),
        ("hu", "50%-os", "50 % - os"),
        ("tr", "%5 arttı", "% 5 arttı"),
        ("en", "snake_case File_name GIT_DIR a_b_c", "snake_case file_name git_dir a_b_c"),
        ("en", "git add <path> if a < b > c", "git add < path > if a < b > c"),
        ("en", "C:\\new\\table", "c : \\ new \\ table"),
        ("en", "at 3:16 {in two words}", "at 3 : 16 { in two words }"),
    ],
)
def test_ordinary_text_is_not_taken_for_markup(language, text, tokens):
    assert Tokenizer("words", language)(text) == tokens.split()


def test_the_cases_of_a_plural_message_keep_their_words():
    tokens = Tokenizer("words", "en")("{n, plural, one {# file} other {# files}}")
    assert [token for token in tokens if token.isalpha()] == ["file", "files"]


def test_doubtful_keyboard_marks_are_learned_from_the_text(trained):
    german = ["_Datei", "Alle mar_kieren", "Druck_vorschau", "Falscher file_name"]
    english = ["_File", "Select _All", "Print Pre_view", "Bad file_name"]
    tokenizer = trained("words", "de", german, english)
    assert tokenizer(" ".join(german[1:])) == [
        *("alle", "markieren", "druckvorschau", "falscher", "file_name")
    ]
    assert (
        Tokenizer("words", "de").learn(german[1:], english[1:]).model == b""
    )  # nothing shows marks in use


def test_verbatim_tokens_keep_markup():
    tokenizer = Tokenizer("moses", "en", lowercase=False, verbatim=True)
    assert "".join(tokenizer("Open <b>%s</b> (3:16)")) == "Open<b>%s</b>(3:16)"


@pytest.mark.parametrize(
    "word", ["ọ̀rọ̀", "می\u200cخواهم", "col·legi", "a\ue000b", "\u01bb\u0301a", "ᱥᱟᱱᱛᱟᱲᱤ"]
)
def test_moses_keeps_words_whole(word):
    assert Tokenizer("moses", "yo")(f"{word}, {word}.") == [word, ",", word, "."]


def test_the_first_rules_are_kept_for_stored_folders():
    old = Tokenizer("words", "tr", rules=1)
    assert old("Işık col·legi %s S_ave") == ["işık", "col", "·", "legi", "%", "s", "s", "_", "ave"]
    assert normalise("Işık’ın", "tr", rules=1) == "işık'ın"
    assert len(Tokenizer("moses", "yo", rules=1)("ọ̀rọ̀")) == 4
    learned = Tokenizer("learned", "ja", STORED / "format1/ja.tokenizer", rules=1)
    assert (
        " ".join(learned("少年は学校でチーズを見つけた。%s"))
        == "少年 は 学校 で チーズ を 見 つけた 。 % s"
    )
    with pytest.raises(LexbridgeError, match="newer"):
        Tokenizer("words", "en", rules=RULES + 1)


@pytest.mark.parametrize("name", ["words", "none"])
@pytest.mark.parametrize("word", ["IŞIK’ın", "İKİ", "C\u0327ay", "ya\u00adz", "o`z"])
def test_a_dictionary_entry_is_spelt_as_the_text_is(name, word):
    assert Tokenizer(name, "tr")(word) == [normalise(word, "tr")]


def test_learned_finds_the_words_of_a_small_chinese_text(trained):
    draw = random.Random(0)
    characters = [chr(0x4E10 + n) for n in draw.sample(range(5000), 120)]
    words = ["".join(draw.sample(characters, 2)) for _ in range(60)]
    drawn = [draw.sample(range(60), 4) for _ in range(100)]
    chinese = ["{}和{}在{}与{}旁。".format(*(words[n] for n in four)) for four in drawn]
    english = [" and ".join(f"word{n}" for n in four) for four in drawn]
    tokenizer = trained("learned", "zh", chinese, english)
    found = {token for sentence in chinese for token in tokenizer(sentence)}
    assert len(found & set(words)) >= 58


def test_the_translation_decides_where_a_word_ends(trained):
    # Neighbours can't tell: 学 stands as often before 校 as after 大.
    chinese = [f"{chr(0x5000 + n)}大学校{chr(0x6000 + n)}" for n in range(4)]
    chinese += [f"{chr(0x5100 + n)}{('大学', '学校')[n % 2]}{chr(0x6100 + n)}" for n in range(8)]
    chinese += [chr(0x5200 + n) + chr(0x6200 + n) for n in range(50)]
    cuts = []
    for word in ("university", "school"):
        english = [word] * 4 + ["university", "school"] * 4 + ["other"] * 50
        cuts.append(trained("learned", "zh", chinese, english)("大学校"))
    assert cuts == [["大学", "校"], ["大", "学校"]]


def test_learned_cuts_between_scripts_and_never_inside_a_cluster(trained):
    thai = ["ฉันกินข้าวที่บ้าน", "เขากินน้ำที่ร้าน", "ฉันเห็นน้ำ"]
    japanese = ["少年は走る。", "犬と少年。", "少年が見た。"]
    assert needs_segmenting(thai)
    assert not needs_segmenting(["少年 は 走る 。"])
    tokenizer = trained("learned", "xx", thai + japanese)
    assert tokenizer("少年はチーズをTokyoで3") == ["少年", "は", "チーズ", "を", "tokyo", "で", "3"]
    tokens = tokenizer("น้ำกินเบ้านฉัน")
    assert "".join(tokens) == "น้ำกินเบ้านฉัน"
    assert not any(token[0] in "\u0e31\u0e32\u0e33\u0e34\u0e49" or token == "เ" for token in tokens)


@pytest.mark.parametrize("sentences", [[], ["no such script"], ["学"], ["学" * 1000] * 2])
def test_learned_copes_with_next_to_no_text(trained, sentences):
    assert "".join(trained("learned", "zh", sentences)("学校 a")) == "学校a"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("The  cat’s toy.", "The|cat’s|toy|."),
        ("İki Cafe\u0301 ya\u00adz", "İki|Cafe\u0301|ya\u00adz"),
        ("%s s <b>b</b> &S_x S_peichern &amp;", "s|b|&|S_x|S_peichern|&amp;"),
        ("한국어 \u1112\u1161\u11ab 😀x", "한국어|\u1112\u1161\u11ab|😀|x"),
    ],
)
def test_spans_point_into_the_raw_sentence(text, parts):
    spans = token_spans(text, Tokenizer("words", "en")(text))
    assert [text[start:end] for start, end in spans] == parts.split("|")


def test_a_contraction_is_the_span_of_both_its_words():
    text = "Vino al lecteur du lac."
    spans = token_spans(text, ["vino", "a", "el", "lecteur", "de", "le", "lac", "."])
    assert " ".join(text[start:end] for start, end in spans) == "Vino al al lecteur du du lac ."


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"aIİß学ก_&'`%s{}<>/b \u0301\u200d\u00ad", "<b>", "&amp;"])
        | st.characters()
    ).map("".join),
    st.sampled_from(["words", "none"]),
    st.sampled_from([1, 2]),
)
def test_any_text_gives_tokens_with_spans_in_order(text, name, rules):
    tokens = Tokenizer(name, "tr", rules=rules)(text)
    spans = token_spans(text, tokens, "tr")
    assert all(token.split() == [token] for token in tokens)
    assert len(spans) == len(tokens)
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert [start for start, _ in spans] == sorted(start for start, _ in spans)


def test_moses_does_not_escape():
    found = Tokenizer("moses", "de")('Er sagte: "A & B".')
    assert " ".join(found) == 'er sagte : " a & b " .'


def test_moses_ignores_region_and_curly_apostrophes():
    assert Tokenizer("moses", "FR_ca")("l\u2019eau") == ["l'", "eau"]


def test_none_keeps_tokens_and_case():
    assert Tokenizer("none", "xx", lowercase=False)("Ka=7a: &amp;") == ["Ka=7a:", "&amp;"]


@pytest.mark.parametrize(
    ("model", "text", "tokens"),
    [
        ("udpipe/es.udpipe", "Vino del monte. Y habló.", "vino de el monte . y habló ."),
        ("udpipe/ja.udpipe", "神は光を見た。", "神 は 光 を 見 た 。"),
        ("samples/french-partut-ud-2.4-190531.udpipe", "L\u2019eau du lac", "l' eau de le lac"),
        ("udpipe/fr.udpipe", "(51:3) Il loue l`Éternel.", "il loue l' éternel ."),
    ],
)
def test_udpipe(data_file, model, text, tokens):
    assert Tokenizer("udpipe", "xx", data_file(model))(text) == tokens.split()


def test_a_web_page_is_no_udpipe_model(write):
    with pytest.raises(LexbridgeError, match="not a UDPipe model"):
        Tokenizer("udpipe", "en", write("en.udpipe", "<html></html>"))("a")


def test_kytea_without_its_package(monkeypatch, write):
    monkeypatch.setitem(sys.modules, "Mykytea", None)
    with pytest.raises(LexbridgeError, match="pip install kytea"):
        Tokenizer("kytea", "ja", write("model", "KyTea"))("a")


def test_damaged_models_are_named(write):
    pytest.importorskip("Mykytea")
    with pytest.raises(LexbridgeError, match=r"Can't read .*model\.gz"):
        Tokenizer("kytea", "ja", write("model.gz", gzip.compress(b"KyTea" * 99)[:20]))("a")
    with pytest.raises(LexbridgeError, match="damaged"):
        Tokenizer("learned", "zh", write("model", "{"))("a")


def test_only_long_sentences_are_refused_for_their_length(write, tmp_path):
    with pytest.raises(LexbridgeError, match="Every sentence of `en` has over 3 tokens"):
        tokenize(
            SETTINGS, write("en.tsv", "1\ta b c d\n"), None, tmp_path / "out", tmp_path / "used", []
        )


def test_long_sentences_are_skipped(write, tmp_path):
    tokenize(
        SETTINGS,
        write("in.tsv", "1\tA b c\n2\ta b c d\n"),
        None,
        tmp_path / "out.tsv",
        tmp_path / "used",
        [],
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
            [],
        )


@pytest.mark.parametrize("name", ["wordz", "udpipe"])
def test_an_unknown_tokenizer_or_one_without_its_model_is_refused(name):
    with pytest.raises(LexbridgeError, match="is unknown, or has no model file"):
        Tokenizer(name, "en")("a")

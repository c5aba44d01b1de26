"""TMX, XLIFF, gettext's catalogues and FLEx texts."""

import json
import shutil
import subprocess
from xml.sax.saxutils import escape

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import memory, read, rows_of, tally_of, texts, tmx, tmx_unit, zipped
from lexbridge.errors import LexbridgeError
from lexbridge.formats import registry
from lexbridge.formats.parallel import read_language
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.texts import locate, sides_of

PO = r"""# A comment
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"

#: main.c:1
msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgctxt "state"
msgid "Open"
msgstr "Offen"

msgid "one \"file\""
msgid_plural "%d files"
msgstr[0] "eine "
"Datei\n"
msgstr[1] "%d Dateien"

#, fuzzy, c-format
#| msgid "Safe"
msgid "Save"
msgstr "Sicher"

msgid "Quit"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""
MESSAGES = {
    "9": ("Open", "Öffnen"),
    "13": ("Open", "Offen"),
    "16": ('one "file"', "eine Datei"),
    "16[1]": ("%d files", "%d Dateien"),
}
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="urn:s">
<file source-language="en-US" target-language="de"><body>
<trans-unit id="a"><source>Press <g id="1">Stop</g>.</source>
  <target state="new">Drücke <g id="1">Halt</g>.</target><note>No.</note>
  <alt-trans><source>Else</source><target>Sonst</target></alt-trans></trans-unit>
<group><trans-unit id="b"><source>One. Two. Three.</source>
  <seg-source><g id="2"><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></g>
    <mrk mtype="seg" mid="3">Three.</mrk></seg-source>
  <target><mrk mtype="seg" mid="2">Zwei.</mrk><mrk mtype="seg" mid="3"/><mrk mtype="seg"
    mid="1"><mrk mtype="x-sdl-deleted">Ein.</mrk><mrk
    mtype="x-mq-tc" xmlns:mq="MQXliff" mq:tctype="del">Zwei.</mrk><mrk
    mtype="x-sdl-added">Eins.</mrk></mrk></target>
  <sdl:seg-defs><sdl:seg id="1"/></sdl:seg-defs></trans-unit></group>
<group translate="no"><trans-unit id="c"><source>ACME</source><target>ACME</target></trans-unit>
  <trans-unit id="d"><source><x id="1"/></source></trans-unit></group>
<trans-unit id="e"><source>Copy</source><target state="needs-translation">Copy</target></trans-unit>
</body></file><file source-language="en-US" target-language="de"><body>
<trans-unit id="a"><source>End</source><target>Ende</target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"
 trgLang="de" xmlns:mtc="urn:m"><file id="f"><unit id="u">
<mtc:matches><mtc:match><source>No</source><target>Nein</target></mtc:match></mtc:matches>
<originalData><data id="d">&lt;b></data></originalData>
<segment id="s"><source>A <pc id="1">d<sm id="m"/>og</pc><ph id="2" subType="xlf:lb"/>barks</source>
  <target>Ein <sc id="1"/>Hund<ec startRef="1"/><cp hex="000B"/>bellt</target></segment>
<ignorable><source> </source></ignorable><segment><source>Later</source></segment>
</unit></file></xliff>"""
FLEX = """<document version="2"><interlinear-text><item type="title" lang="qaa-x-kal">Dog</item>
<paragraphs><paragraph><phrases>
<phrase><item type="segnum" lang="en">1.1</item><words>
  <word><item type="punct" lang="qaa-x-kal">“</item></word>
  <word><item type="txt" lang="qaa-x-kal">Kuti</item><item type="gls" lang="en">dog</item></word>
  <word><morphemes><morph><item type="txt" lang="qaa-x-kal">ra</item></morph>
    <morph><item type="txt" lang="qaa-x-kal">-ni</item></morph></morphemes></word>
  <word><item type="punct" lang="qaa-x-kal">.”</item></word></words>
  <item type="gls" lang="en">The dog ran.</item><item type="lit" lang="en">Dog run.</item>
  <item type="note" lang="en">Past?</item></phrase>
<word><item type="txt" lang="qaa-x-kal">Mo sa.</item><words/>
  <item type="gls" lang="en">It sat.</item></word>
<phrase><item type="txt" lang="qaa-x-kal">Ee.</item><item type="gls" lang="en"/></phrase>
</phrases></paragraph></paragraphs></interlinear-text></document>"""


def catalogue(language, **messages):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n' if language else ""
    return header + "".join(f'msgid "{key}"\nmsgstr "{text}"\n\n' for key, text in messages.items())


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("A<bpt>&lt;b></bpt> bo<hi>l</hi>d<ept>&lt;/b></ept>!", "A bold!"),
        ("the<ph>&lt;br/></ph>door", "the door"),
        ('the<ph type="lb"/>door', "the door"),
        (r"the<ut>\tab </ut>door", "the door"),
        ("the<ept>&lt;/p></ept><bpt>&lt;p></bpt>door", "the door"),
        ('the<ph x="1"/>door<ph>{2}</ph>.', "the door."),
        ('door<ph type="softbreakhyphen"/>way', "doorway"),
        ('a<ph>&lt;img alt="<sub>No</sub>"></ph> b', "a b"),
        ('<x ctype="x-li"/>one<x ctype="x-li"/><x ctype="x-li"/>two', "one two"),
        (
            'one<x id="CLOSE_TABLE_CELL"/>two<x id="INTERPOLATION" equiv-text="{{ n }}"/>x',
            "one two x",
        ),
        ('<g ctype="x-html-td">one</g><g ctype="x-html-td">two</g>', "one two"),
        ('<pc dispStart="&lt;dt>">one</pc><pc equivStart="START_PARAGRAPH">two</pc>', "one two"),
        ("one<bpt>&lt;dd></bpt>two<ept>&lt;/dd></ept>three<br/>four", "one two three four"),
        ('one<x ctype="image"/>two', "one two"),
        ('<g id="1">The map</g><g id="2">S</g>ave', "The map Save"),
        ('<g ctype="link">Home</g><g ctype="link">About</g>', "Home About"),
        ('isi<g ctype="bold">Zulu</g> <x ctype="x-u"/>S<x ctype="x-u"/>ave', "isiZulu Save"),
        (r"H<ut>{\sub </ut>2<ut>}</ut>O e<ph type='x-nobreakhyphen'/>mail", "H2O e-mail"),
        ("the\x0bdoor&#x1F;&#11;way", "the door way"),
    ],
)
def test_inline_codes(write, segment, text):
    assert read(write("m.tmx", memory(tmx_unit({"en": segment, "de": "x"})))) == [(text, "x")]


def test_a_memory_says_its_encoding(write):
    text = tmx([("dog", "犬")], ("en", "ja"), '<?xml version="1.0" encoding="Shift_JIS"?>')
    assert read(write("m.tmx", text.encode("shift_jis"))) == [("dog", "犬")]


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_memory_that_declares_utf16_is_read_as_it_was_saved(write, saved_as):
    text = tmx([("door", "Tür")], ("en", "de"), '<?xml version="1.0" encoding="UTF-16"?>')
    assert read(write("m.tmx", text.encode(saved_as))) == read(
        write("clean.tmx", tmx([("door", "Tür")], ("en", "de")))
    )


def test_a_memory_that_is_not_in_its_declared_encoding_is_refused(write):
    text = tmx([("door", "Tür")], ("en", "de"), '<?xml version="1.0" encoding="UTF-8"?>')
    with pytest.raises(LexbridgeError, match=r"this is not UTF-8 text.*<\?xml"):
        read(write("m.tmx", text.encode("latin-1")))


@pytest.mark.parametrize("size", range(15, 30))
def test_xml_is_never_cut_inside_the_number_of_a_character(write, monkeypatch, size):
    monkeypatch.setattr("lexbridge.formats.xml._CHUNK", size)
    path = write("m.tmx", memory(tmx_unit({"en": "a&#x0B;b&#x000000fffe;" * 9, "de": "x"})))
    assert read(path) == [(" ".join("ab" * 9), "x")]


def test_a_unit_keeps_its_id(write):
    units = [tmx_unit({"en": "a", "de": "b"}, id_) for id_ in (' tuid="x"', "", ' tuid="x"')]
    assert list(rows_of(write("m.tmx", memory(*units)))) == ["x", "2", "x (2)"]


def test_regions_merge_with_a_note_unless_one_unit_has_both(write):
    units = [tmx_unit({en: "a", "ca-ES-valencia": "b"}) for en in ("en-US", "en-GB", "EN-us")]
    tally = tally_of(write("m.tmx", memory(*units)))
    assert tally.used == 3
    assert ["en-US and en-GB" in note for note in tally.notes] == [True]
    assert list(locate(write("m.tmx", tmx([("a", "b")], ("pt-BR", "pt-PT"))))) == ["pt_br", "pt_pt"]


@pytest.mark.parametrize("tags", [("zh-CN", "zh-TW"), ("sr-Cyrl", "sr-Latn"), ("sr", "sr-Latn")])
def test_scripts_never_merge(write, tags):
    path = write("m.tmx", memory(*(tmx_unit({"en": "a", tag: tag}) for tag in tags)))
    code = tags[0][:2]
    for reading_it in (lambda: read(path), lambda: texts(sides_of(Source(path), ["en", code]))):
        with pytest.raises(LexbridgeError, match=" beside ".join(tags)):
            reading_it()
    assert read(path, {"en": "en", code: tags[0]}) == [("a", tags[0]), ("a", "")]
    assert read(path, languages=["en", tags[1]]) == [("a", ""), ("a", tags[1])]


@pytest.mark.parametrize(
    "content",
    [
        PO,
        "\ufeff" + PO.replace("\n", "\r\n"),
        PO.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        PO.replace("eine ", "eine\u2028"),
    ],
    ids=range(4),
)
def test_po_has_contexts_and_plurals_and_counts_what_it_leaves_out(write, content):
    path = write("app.po", content)
    assert rows_of(path) == MESSAGES
    assert tally_of(path).left_out == {"marked fuzzy": 1, "untranslated": 1, "obsolete": 1}


def test_mo_has_what_its_po_has(write):
    assert sorted(read(write("app.mo", polib.pofile(PO).to_binary()))) == sorted(MESSAGES.values())


@pytest.mark.parametrize(
    "entry",
    [
        '#tight\n#:a.c:1\n#.note\n#|what\nmsgid "Open it"\nmsgstr "Es öffnen"\n#~\n#last',
        'msgid"Open " "it" msgstr\n\n  "Es öffnen" # not, fuzzy',
        'domain "app"\nmsgid "Open \\\nit"\nmsgstr "Es öffnen"',
        'msgid "Open it" msgid_plural "Open them" msgstr [ 0 ] "Es öffnen"',
        r'msgid "Open\040it\a" msgstr "Es \303\266ffnen"',
        r'msgid "\033[1mOpen\33[0m\vit" msgstr "\x45s \xc3" "\xB6" "ffnen"',
        '#,c-format,fuzzy\nmsgid "a" msgstr "b"\nmsgid "Open it" msgstr "Es öffnen"',
        '# J\udcf6rg\nmsgid "Open it" msgstr "Es öffnen"\n#~| msgid "a"\n#~msgid "b" msgstr "c"',
    ],
    ids=range(8),
)
def test_po_is_read_as_msgfmt_reads_it(write, entry):
    content = (catalogue("de") + entry).encode(errors="surrogateescape")
    assert read(write("a.po", content)) == [("Open it", "Es öffnen")]


def test_an_escape_by_number_is_a_byte_in_the_declared_encoding(write):
    header = r"de\nContent-Type: text/plain; charset="
    text = catalogue(header + "ISO-8859-1", **{r"C:\\303": r"\366ffnen"})
    assert read(write("a.po", text)) == [(r"C:\303", "öffnen")]
    with pytest.raises(LexbridgeError, match="line 5: this is not UTF-8"):
        read(write("a.po", text.replace("ISO-8859-1", "CHARSET")))


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_mo_has_the_messages_with_macros(write, tmp_path):
    pair = ("%<PRIu64> files in %<PRIx32>", "%<PRIu64> Dateien in %<PRIx32>")
    path = write("de.po", '#, c-format\nmsgid "{}"\nmsgstr "{}"\n'.format(*pair))
    subprocess.run(["msgfmt", path, "-o", tmp_path / "de.mo"], check=True)
    assert read(tmp_path / "de.mo") == [pair]


def xliff(source, target, *translations, state="translated"):
    """The messages dog and cat, with as many targets as are given."""
    targets = [f'<target state="{state}">{text}</target>' for text in translations] + ["", ""]
    units = "".join(
        f'<trans-unit id="{text}"><source>{text}</source>{target}</trans-unit>'
        for text, target in zip(("dog", "cat"), targets, strict=False)
    )
    named = f' target-language="{target}"' if target else ""
    return f'<xliff><file source-language="{source}"{named}><body>{units}</body></file></xliff>'


@pytest.mark.parametrize("target", ["de", ""])
@pytest.mark.parametrize("name", ["a.xlf", "messages.xlf"])
@pytest.mark.parametrize(
    "template",
    [
        xliff("en", "en", "dog", "cat", state="new"),
        xliff("en", "en", "dog"),
        xliff("en", ""),
        xliff("en", "", "dog", "cat"),
        xliff("en-US", ""),
        xliff("en-US", "en-US", "dog", "cat"),
        xliff("en", "en-US", "dog", "cat"),
    ],
    ids=range(7),
)
def test_the_source_language_may_have_a_file_too(tmp_path, write, template, name, target):
    files = {
        "en": write(name, template),
        "de": write("messages.de.xlf", xliff("en", target, "Hund", "Katze")),
    }
    for corpus in (tmp_path, files, list(files.values())):
        assert list(locate(corpus)) == ["en", "de"]
        assert read(corpus) == [("dog", "Hund"), ("cat", "Katze")]


def test_the_file_of_the_source_language_may_reword_a_message(tmp_path, write):
    write("a.xlf", xliff("en-US", "en-US", "a dog"))
    write("b.xlf", xliff("en", "de", "Hund", "Katze"))
    write("c.xlf", xliff("en-US", "fr", "chien"))
    assert read(tmp_path) == [("a dog", "Hund", "chien"), ("cat", "Katze", "")]


def test_an_unconfirmed_fuzzy_match_is_left_out(write):
    text = xliff("en", "de", "Hunde", "Katze").replace(
        "state=", 'state-qualifier="fuzzy-match" state='
    )
    path = write("a.xlf", text.replace("translated", "needs-review-translation", 1))
    assert read(path) == [("cat", "Katze")]
    assert tally_of(path).left_out == {"marked fuzzy": 1}


def test_an_inline_code_may_refer_to_its_original(write):
    text = XLIFF_2.replace("&lt;b>", "&lt;li>").replace('<pc id="1">', '<pc dataRefStart="d">')
    assert read(write("a.xlf", text.replace("A <pc", "A<pc")))[0][0] == "A dog barks"


def test_the_singular_is_the_form_for_one(write):
    rule = r'"Plural-Forms: nplurals=2; plural=n==0 ? 0 : 1;\n"'
    rows = rows_of(write("a.po", PO.replace('"Language', rule + '"Language'.replace('"', '\n"'))))
    assert rows["17"] == ('one "file"', "%d Dateien")


def test_a_declared_access_key_is_taken_out(write):
    text = catalogue(r"de\nX-Accelerator-Marker: &", **{"E&xit": "Be&enden", "A & B": "A &amp; B"})
    assert read(write("a.po", text)) == [("Exit", "Beenden"), ("A & B", "A &amp; B")]


def test_two_catalogues_are_joined_by_message(write):
    files = {
        "es": write("first.po", catalogue("", dog="perro", cat="gato", cow="vaca")),
        "de": write("second.po", catalogue("de_AT", cat="Katze", dog="Hund")),
    }
    assert read(files) == [("perro", "Hund"), ("gato", "Katze")]
    english = write("third.po", catalogue("en_US", dog="the dog", cat="the cat"))
    assert read({"en": english, "de": files["de"]}) == [("the dog", "Hund"), ("the cat", "Katze")]
    assert read({"en": files["es"], "es": files["es"]})[0] == ("dog", "perro")
    assert [text for _, text in read_language(Source(files["es"]), "en")] == ["dog", "cat", "cow"]


def test_a_catalogue_that_names_no_language_needs_them_named(write):
    path = write("messages.po", catalogue("", perro="Hund"))
    with pytest.raises(LexbridgeError, match="--column en=source --column de=target"):
        read(path)
    assert read(path, {"es": "msgid", "de": "target"}) == [("perro", "Hund")]
    assert read(path, unnamed=("a", "b")) == [("perro", "Hund")]


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_catalogues_is_one_memory(tmp_path, write, packed):
    files = {
        "de/LC_MESSAGES/license.po": catalogue("", dog="Hund", cat="Katze"),
        "de/LC_MESSAGES/license.mo": "never read",
        "en.po": catalogue("en", dog="a dog", cat=""),
        "sr.po": catalogue("sr", cat="мачка"),
        "sr@latin.po": catalogue("", cat="mačka"),
        "app.pot": catalogue("", cow=""),
        "LINGUAS": "de sr",
    }
    for name, text in files.items():
        (tmp_path / "po" / name).parent.mkdir(parents=True, exist_ok=True)
        write(f"po/{name}", text)
    corpus = write("po.zip", zipped(files)) if packed else tmp_path / "po"
    assert list(locate(corpus)) == ["en", "de", "sr", "sr_latn"]
    assert rows_of(corpus) == {
        "de/LC_MESSAGES/license.po:1": ("a dog", "Hund", "", ""),
        "de/LC_MESSAGES/license.po:4": ("cat", "Katze", "мачка", "mačka"),
    }
    assert read(corpus, languages=["de", "sr-Latn"]) == [("Katze", "mačka")]


def test_xliff_1(write):
    path = write("a.sdlxliff", XLIFF_1)
    assert rows_of(path) == {
        "a": ("Press Stop.", "Drücke Halt."),
        "b:1": ("One.", "Eins."),
        "b:2": ("Two.", "Zwei."),
        "a (2)": ("End", "Ende"),
    }
    assert tally_of(path).left_out == {"untranslated": 2, "marked as not to be translated": 1}


def test_xliff_2(write):
    expected = {"u:s": ("A dog barks", "Ein Hund bellt")}
    assert rows_of(write("a.xlf", XLIFF_2)) == expected
    unnamed = Source(write("b.xlf", XLIFF_2.replace('trgLang="de"', "")))
    assert texts(sides_of(unnamed, ["en", "de"])) == list(expected.values())


def test_a_flex_phrase_and_its_free_translation(write):
    path = write("a.flextext", FLEX)
    assert list(locate(path)) == ["qaa", "en"]
    assert rows_of(path) == {
        "Dog 1.1": ("“Kuti rani.”", "The dog ran."),
        "Dog 2": ("Mo sa.", "It sat."),
        "Dog 3": ("Ee.", ""),
    }


sentences = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1).filter(
    lambda text: clean(text) not in ("", "<range>")  # the latter marks a verse range
)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4, unique_by=lambda p: p[0]))
def test_any_text_survives(tmp_path_factory, pairs):
    def each(template, quote=escape):
        return "".join(template.format(*map(quote, pair)) for pair in pairs)

    compiled = polib.POFile()
    compiled.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    sides = "<source>{}</source><target>{}</target>"
    items = '<item type="txt" lang="en">{}</item><item type="gls" lang="de">{}</item>'
    files = {
        "de.po": each("msgid {}\nmsgstr {}\n", lambda text: json.dumps(text, ensure_ascii=False)),
        "de.mo": compiled.to_binary(),
        "1.xlf": '<xliff><file source-language="en" target-language="de">'
        + each(f"<trans-unit>{sides}</trans-unit>")
        + "</file></xliff>",
        "2.xlf": '<xliff srcLang="en" trgLang="de"><unit id="u">'
        + each(f"<segment>{sides}</segment>")
        + "</unit></xliff>",
        "a.flextext": "<phrases>" + each(f"<phrase>{items}</phrase>") + "</phrases>",
    }
    folder = tmp_path_factory.mktemp("any")
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        assert sorted(read(folder / name)) == sorted(tuple(map(clean, pair)) for pair in pairs)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.po", PO.replace('msgstr "Offen"', "Offen"), "line 14: not readable as PO"),
        ("a.po", PO.encode("latin-1"), "line 10: this is not UTF-8"),
        ("a.po", catalogue("de", dog=""), "no translations"),
        ("a.mo", polib.pofile(PO).to_binary()[:40], "damaged"),
        ("a.xlf", XLIFF_2.replace("barks", "&"), "line 5: not readable as XML"),
        ("a.flextext", "<document/>", "no text"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(write, name, content, message):
    with pytest.raises(LexbridgeError, match=message):
        read(write(name, content))


def test_limits(write, monkeypatch):
    monkeypatch.setattr("lexbridge.formats.sources.LONGEST_LINE", 300_000)
    long = "a" * 800_000
    for name, content in {
        "a.tmx": tmx([(long, "b")]),
        "b.tmx": memory(f"<!--{long}-->"),
        "a.xlf": XLIFF_2.replace("barks", long),
        "a.flextext": FLEX.replace("Mo sa.", long),
        "a.po": PO.replace('"Offen"', f'"{long[:1000]}"\n' * 800),
        "a.csv": 'en,de\n"' + f"{long[:1000]}\n" * 800 + '",b',
    }.items():
        with pytest.raises(LexbridgeError, match="too large"):
            read(write(name, content))
    monkeypatch.setattr(registry, "MOST_UNITS", 3)
    with pytest.raises(LexbridgeError, match="may have 3 segments"):
        read(write("a.po", PO))


def test_real_files_have_the_counts_of_msgfmt_and_xmllint(data_file):
    assert tally_of(data_file("software/git.de.po")).used == 5501 + 67  # and the plural forms
    assert tally_of(data_file("formats/xliff/2.xlf")).used == 13
    assert tally_of(data_file("formats/flex/apalai.flextext")).used == 61

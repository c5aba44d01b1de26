"""Files in, and the same files out. The model is scripted: it writes in capitals."""

import io
import json
import re
import shutil
import subprocess
import sys

import polib
import pytest
from lxml import etree

from lexbridge.api import LexbridgeError, translate, translate_file
from lexbridge.cli import main
from lexbridge.formats.drafts import Draft
from lexbridge.formats.memories import read_xliff
from lexbridge.formats.sources import Source
from lexbridge.formats.xliff_drafts import Xliff
from lexbridge.pipelines import translate as pipeline
from lexbridge.translation.checked import Translation
from toy import ROOT

MODEL = ROOT / "tests/stored/format1/translation"  # from en to ja
SCRIPT = {"Lose %s": ("LOST", ("placeholders",)), "Cost": ("5 €", ()), "Loop": ("LA", ("loop",))}


@pytest.fixture
def scripted(monkeypatch):
    """Any pair is taken. Returns those that were asked for."""

    def answer(segment):
        text = getattr(segment, "text", segment)
        if text.startswith("Swap"):
            return Translation(text[::-1], 0.5)
        capitals = re.sub(r"(?<!%)\b[^\W\d]+", lambda word: word[0].upper(), text)
        new, failed = SCRIPT.get(text, (capitals.strip("\n"), ()))
        return Translation(new, 0.5, failed)

    def load(model, beam, prefix, languages, cores, device):
        asked.append(tuple(languages))
        return type("Translator", (), {"languages": ["en", "de"]})

    asked = []
    monkeypatch.setattr(pipeline, "load_translator", load)
    for name in ("translate_checked", "translate_all"):
        monkeypatch.setattr(pipeline, name, lambda _, s, *a, **k: map(answer, s))
    return asked


@pytest.fixture
def filled(scripted, write):
    def fill(name, content, **options):
        path = write(name, content)
        out = path.with_stem("out")
        translate_file("model", path, out, **options)
        if out.suffix in (".po", ".pot") and shutil.which("msgfmt"):
            command = ["msgfmt", "--check", "--use-fuzzy", "-o", out.with_suffix(".mo"), out]
            assert subprocess.run(command, capture_output=True).returncode == 0
        return out.read_bytes()

    return fill


def header(language, charset="UTF-8"):
    return (
        f'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset={charset}\\n"\n'
        f'"Language: {language}\\n"\n\n'
    )


# Lines with - are only in the input, and those with + only in the output.
CATALOGUE = r"""
 # A translator's remark
 #: main.c:1
-#, c-format
+#, fuzzy, c-format
 msgctxt "menu"
 msgid "Open \"%s\""
-msgstr ""
+msgstr "OPEN \"%s\""

 msgid   "Done"
 msgstr  "Fert" "ig"

 #, fuzzy
 msgid "Unsure"
 msgstr "Unsicher"

+#, fuzzy
 #| msgid "Older"
 msgid "\nTwo\nlines\n"
-msgstr ""
+msgstr ""
+"\n"
+"TWO\n"
+"LINES\n"

 # Mine
+# lexbridge: failed checks: loop
 #. For developers
+#, fuzzy
 msgid "Loop"
-msgstr ""
+msgstr "LA"

+# lexbridge: failed checks: placeholders, format string
+# lexbridge: draft "LOST"
 #, c-format
 msgid "Lose %s"
 msgstr ""

 #~ msgid "Gone"
 #~ msgstr ""
"""


def sides(diff):
    lines = diff.splitlines()[1:]
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_catalogue_changes_only_where_it_is_empty(filled, scripted, line_end, caplog):
    before, after = ((header("de_CH") + s).replace("\n", line_end) for s in sides(CATALOGUE))
    assert filled("app.po", before).decode() == after
    assert scripted == [("en", "de_CH")]
    assert "2 of 4 segments failed a check (loop 1, placeholders 1, format string 1)" in caplog.text
    assert filled("again.po", after).decode() == after


TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""


@pytest.mark.parametrize(
    ("language", "ones"),
    [("de", "10"), ("ja", "0"), ("ru", "000"), ("pl", "100"), ("ar", "010000"), ("pt-BR", "10")],
)
def test_a_template_gets_a_header_and_its_languages_plural_forms(filled, language, ones):
    template = TEMPLATE
    if language == "pl":  # as some tools write it
        template = template.replace("INTEGER", "2").replace("EXPRESSION", "n != 1")
        template = template.replace("Language: ", "Language: en")
    catalogue = polib.pofile(filled("app.pot", template, languages=("", language)).decode())
    forms = list(catalogue[0].msgstr_plural.values())
    assert forms == ["ONE FILE" if one == "1" else "%d FILES" for one in ones]
    assert catalogue.metadata["Plural-Forms"].startswith(f"nplurals={len(ones)};")
    assert catalogue.metadata["Language"] == language.replace("-", "_")
    assert catalogue.metadata["Content-Type"].endswith("UTF-8")
    assert not catalogue.metadata_is_fuzzy


def test_a_translators_plural_form_stays_and_a_missing_header_is_made(filled):
    text = 'msgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "Katze"\nmsgstr[1] ""'
    catalogue = polib.pofile(filled("app.po", text).decode())
    assert (catalogue[0].msgstr_plural, catalogue[0].fuzzy) == ({0: "Katze", 1: "CATS"}, True)
    assert catalogue.metadata["Language"] == "de"


@pytest.mark.parametrize(
    ("flag", "msgid", "draft", "is_taken"),
    [
        ("c", "%s has %d", "%d in %s", False),
        ("c", "%1$s has %2$d", "%2$d in %1$s", True),
        ("c", "At %<PRIu32> now", "Bei %<PRIu32> jetzt", True),
        ("c", "Half of %d", "50 % von %d", False),
        ("python", "%(a)s, %(b)s", "%(b)s, %(a)s", True),
        ("python-brace", "Hello {name}", "Hallo {Name}", False),
        ("no-c", "100% sure", "100 % sicher", True),
    ],
)
def test_a_draft_that_breaks_its_format_is_only_a_comment(
    filled, monkeypatch, flag, msgid, draft, is_taken
):
    monkeypatch.setitem(SCRIPT, msgid, (draft, ()))
    text = filled(
        "app.po", f'{header("de")}#, {flag}-format\nmsgid "{msgid}"\nmsgstr ""\n'
    ).decode()
    assert polib.pofile(text)[0].msgstr == draft * is_taken
    assert draft in text


@pytest.mark.parametrize(("msgid", "encoding"), [("Café", "ISO-8859-1"), ("Cost", "UTF-8")])
def test_an_encoding_stays_if_it_can_hold_the_translation(filled, msgid, encoding):
    text = f'{header("de", "ISO-8859-1")}msgid "a"\nmsgstr "\\366ä"\n\nmsgid "{msgid}"\nmsgstr ""\n'
    found = filled("app.po", text.encode("latin-1")).decode(encoding)
    assert f"charset={encoding}" in found
    assert found.endswith('msgstr "5 €"\n' if msgid == "Cost" else 'msgstr "CAFÉ"\n')
    assert ('"öä"' if msgid == "Cost" else '"\\366ä"') in found


DRAFT = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
XLIFF_1 = f"""
 <?xml version='1.0' encoding='ENCODING'?>
 <xliff version='1.2' xmlns='urn:oasis:names:tc:xliff:document:1.2'><!-- é -->
-<file original='a>b' source-language='en'><body>
+<file original='a>b' source-language='en' target-language="de"><body>
 <trans-unit id='codes'>
   <source>é <g id='1'>&amp; <x id='2'/></g><bpt id='3'>&lt;b></bpt>go<ept id='3'/></source>
+  <target {DRAFT}>É <g id='1'>&amp; <x id='2'/></g><bpt id='3'>&lt;b></bpt>GO<ept id='3'/></target>
   <note>theirs</note>
 </trans-unit>
 <trans-unit id='done'><source>a</source><target state='new'>b</target></trans-unit>
 <group translate='no'><trans-unit id='no'><source>a</source></trans-unit></group>
 <trans-unit id='copy'><source>Loop</source>
-  <target xml:lang='de' state='new'>Loop</target>
+  <target xml:lang='de' {DRAFT}>LA</target>
+  <note from="lexbridge">copy: failed checks: loop</note>
 </trans-unit>
 <trans-unit id='segmented'><source>a b</source>
   <seg-source><mrk mtype='seg' mid='1'>a</mrk> <mrk mtype='seg' mid='2'>b</mrk></seg-source>
+  <target {DRAFT}><mrk mtype='seg' mid='1'>A</mrk> <mrk mtype='seg' mid='2'>B</mrk></target>
 </trans-unit>
 <trans-unit id='half'><source>a b</source>
   <seg-source><mrk mtype='seg' mid='1'>a</mrk> <mrk mtype='seg' mid='2'>b</mrk></seg-source>
-  <target><mrk mtype='seg' mid='1'>x</mrk> <mrk mtype='seg' mid='2'/></target>
+  <target {DRAFT}><mrk mtype='seg' mid='1'>x</mrk> <mrk mtype='seg' mid='2'>B</mrk></target>
 </trans-unit>
 </body></file></xliff>
"""
XLIFF_2 = """
-<x:xliff xmlns:x='urn:oasis:names:tc:xliff:document:2.0' version='2.0' srcLang='en'>
+<x:xliff xmlns:x='urn:oasis:names:tc:xliff:document:2.0' version='2.0' srcLang='en' trgLang="de">
 <x:file id='f'><x:unit id='u'>
+  <x:notes><x:note category="lexbridge">u:2: failed checks: inline codes</x:note></x:notes>
   <x:originalData><x:data id='d'>b</x:data></x:originalData>
-  <x:segment>
+  <x:segment state="initial" subState="lexbridge:needs-review">
     <x:source><![CDATA[a <]]> <x:mrk id='m' translate='no'>keep</x:mrk></x:source>
+    <x:target>A &lt; <x:mrk id='m' translate='no'>keep</x:mrk></x:target>
   </x:segment>
   <x:ignorable><x:source> </x:source></x:ignorable>
-  <x:segment state='initial'>
+  <x:segment state="initial" subState="lexbridge:needs-review">
     <x:source>Swap <x:pc id='1'>it</x:pc></x:source>
-    <x:target/>
+    <x:target>ti pawS<x:pc id='1'></x:pc></x:target>
   </x:segment>
   <x:segment state='final'><x:source>empty on purpose</x:source><x:target/></x:segment>
 </x:unit></x:file></x:xliff>
"""


@pytest.mark.parametrize(
    ("diff", "encoding", "line_end"),
    [
        (XLIFF_1, "UTF-8", "\n"),
        (XLIFF_1, "UTF-16", "\r\n"),
        (XLIFF_1, "ISO-8859-1", "\n"),
        (XLIFF_2, "UTF-8", "\n"),
    ],
    ids=["1.2", "UTF-16", "Latin-1", "2.0"],
)
def test_xliff_changes_only_where_it_is_untranslated(
    filled, scripted, tmp_path, diff, encoding, line_end
):
    texts = sides(diff.replace("ENCODING", encoding))
    before, after = (text.replace("\n", line_end).encode(encoding) for text in texts)
    assert filled("app.xlf", before).decode(encoding) == after.decode(encoding)
    assert etree.fromstring(after) is not None
    learnt = [unit.ref for unit in read_xliff(Source(tmp_path / "out.xlf")) if not unit.left_out]
    assert learnt == ["done"] * (diff == XLIFF_1)
    assert filled("again.xlf", after) == after
    assert scripted[-1] == ("en", "de")


def test_xliffs_codes_pair_and_break_lines(write):
    codes = (
        "<x id='START_LINK_1'/>a<x id='CLOSE_LINK'/><x id='1' ctype='lb'/><ph id='2'>&lt;b></ph>"
    )
    codes += "<bx id='3'/>b<ex id='4' rid='3'/><ph id='5'>&lt;br/></ph>"
    text = f"<xliff><trans-unit><source>{codes}</source></trans-unit></xliff>"
    blanks, draft = [], Draft("", "", "", 1, ())
    Xliff(Source(write("a.xlf", text))).fill(lambda found: blanks.extend(found) or [draft], "de")
    _, _, partners, breaks = zip(*blanks[0].codes, strict=True)
    assert partners == (1, 0, None, None, 5, 4, None)
    assert [number for number, is_break in enumerate(breaks) if is_break] == [2, 6]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16-BE"])
def test_plain_text_keeps_its_line_ends_and_its_encoding(filled, encoding):
    found = filled("a.txt", "\ufeffé\r\n\r\n b\nc".encode(encoding), encoding=encoding[:6])
    assert found == "\ufeffÉ\r\n\r\n B\nC".encode(encoding)


@pytest.mark.parametrize("name", ["a.md", "a.docx", "a.tsv", "a.tmx", "a.yml", "a.po.gz", "a.ts"])
def test_a_file_that_cannot_be_written_back_is_refused(filled, name):
    with pytest.raises(LexbridgeError, match="can't be written back"):
        filled(name, "<?xml version='1.0'?><TS/>" if name == "a.ts" else "text")


def test_no_file_of_the_users_is_replaced(scripted, write):
    source, theirs = write("a.txt", "a\n"), write("b.txt", "theirs")
    with pytest.raises(LexbridgeError, match="one of the inputs"):
        translate_file("model", source, source, force=True)
    with pytest.raises(LexbridgeError, match="--force"):
        translate_file("model", source, theirs)
    with pytest.raises(LexbridgeError, match="a name for PO"):
        translate_file("model", source, source.with_suffix(".po"))
    assert (source.read_text(), theirs.read_text(), scripted) == ("a\n", "theirs", [])
    assert main(["translate", "model", "--force", str(source), "--out", str(theirs)]) == 0
    assert theirs.read_text() == "A\n"


def test_json_tells_of_each_line_and_one_warning_counts(scripted, monkeypatch, capsys, caplog):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\n\nLoop\n")))
    assert main(["translate", "model", "--format", "json"]) == 0
    *_, last = lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert last == {
        "ref": "3",
        "source": "Loop",
        "text": "LA",
        "confidence": 0.5,
        "failed": ["loop"],
    }
    assert len(lines) == 3
    assert [message[:45] for message in caplog.messages] == [
        "1 of 2 segments failed a check (loop 1): 3. -"
    ]


def test_a_files_languages_must_be_the_models(write, tmp_path):
    english, out = "The student used the light machine in the laboratory.", tmp_path / "out.po"
    message = f'msgid "{english}"\nmsgstr ""\n'
    with pytest.raises(LexbridgeError, match="to de, only en to ja"):
        translate_file(MODEL, write("a.po", header("de") + message), out)
    with pytest.raises(LexbridgeError, match="target language is de, and not ja"):
        translate_file(MODEL, tmp_path / "a.po", out, languages=("en", "ja"))
    assert not out.exists()
    [draft] = translate_file(MODEL, write("a.po", header("ja_JP") + message), out)
    assert polib.pofile(out)[0].msgstr == draft.text == next(translate(MODEL, english))
    assert "学生" in draft.text

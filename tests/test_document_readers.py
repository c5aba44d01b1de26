"""What counts as text in each kind of document. The sample text is model-written."""

import textwrap
import zipfile

import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.formats import documents, rich_text
from lexbridge.formats.documents import read_document
from lexbridge.formats.sources import Source


@pytest.fixture
def read(tmp_path):
    def sentences(name, content, language="en", **options):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
                for part, xml in content.items():
                    package.writestr(f"word/{part}.xml", f"<w:body>{xml}</w:body>")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(Source(path), language, **options)

    return sentences


def texts(sentences):
    return "|".join(sentence.text for sentence in sentences)


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def test_word(read):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    body = f"""
        <w:p>{run("The d")}{run("og ")}
          <w:del><w:r><w:tab/><w:delText>never</w:delText></w:r></w:del>
          <w:moveFrom>{run("moved")}</w:moveFrom><w:ins>{run("barks.")}</w:ins>
          <w:r><w:instrText>PAGE</w:instrText></w:r>
          <w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>
          <w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r></w:p>
        <w:p><w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>{run("x = 1")}</w:p>
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("Two made ")}</w:p><w:p>{run("one.")}</w:p>
        <w:tbl><w:tr><w:tc>
          <w:p>{run("Cell")}<w:r><w:br/></w:r>{run("More")}</w:p></w:tc></w:tr></w:tbl>
    """
    note, comment = f"<w:p>{run('A note.')}</w:p>", f"<w:p>{run('Really?')}</w:p>"
    found = read("a.docx", {"footnotes": note, "comments": comment, "document": body})
    assert texts(found) == "The dog barks.|In a box|Two made one.|Cell|More|A note."


def test_html(read):
    page = """<meta charset=iso-8859-1><style>p {}</style><script>if (a<b) go()</script>
        <h1>Caf\xe9<a href="#cafe">&para;</a></h1><!-- no --><p>Call <code>go()</code>
        <del>later</del> n<b>ow</b>.<sup><a href="#n1">1</a></sup> It\x92s <a href="#s">2</a> m.
        <pre>code</pre><ul><li>One<li>Two<br>halves<br>Three</ul><p hidden>no</p>
        <table><tr><td>A<td><ruby>B<rt>bee</rt></ruby></table>"""
    found = read("a.html", page.encode("latin-1"))
    assert texts(found) == "Café|Call go() now.|It’s 2 m.|One|Two halves|Three|A|B"
    assert [sentence.ref for sentence in found[:3]] == ["a.html:1", "a.html:2", "a.html:2"]


def test_markdown(read):
    page = """\
        ---
        title: No
        ---
        # Start {#start}

        Use `<b>` and
        a <script> [tag](x.md).[^1] <!-- no -->

        ```js
        code()
        ```
        :::tip Hint
        - [x] Done
        :::

        | A | B |
        |---|---|
        | c | d |

        !!! note "Mind"
            Indented.

        [^1]: A note.
        """
    found = read("a.md", textwrap.dedent(page))
    assert (
        texts(found) == "Start|Use <b> and a <script> tag.|Hint|Done|A|B|c|d|Mind|Indented.|A note."
    )


def test_markdown_keeps_placeholders_and_tabs(read):
    page = 'Set <name> in <b>a</b> <select> box<br>now.<a id="x">\n\n=== "Linux"\n\n    Run it.\n'
    assert texts(read("a.md", page)) == "Set <name> in a <select> box now.|Linux|Run it."


def test_a_wrapped_dash_or_number_starts_no_list(read):
    lines = [
        "We walked to the old mill by the river",
        "- or so he said - and came back on the",
        "19. of May with the following things:",
        "- a stone from the bed of the old river",
        "- a stick",
    ]
    expected = [" ".join(lines[:3]), lines[3][2:], lines[4][2:]]
    assert [sentence.text for sentence in read("a.txt", "\n".join(lines))] == expected


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [40, 1000])
def test_plain_text_wrapped_or_not(read, between, width):
    paragraphs = [
        "A Walk",
        "On the first day of spring we walked with Anna and Ben to the Old Mill by the river. "
        "Nobody had been there since the great flood took the bridge and the London Road away.",
        "We came home late, and were tired.",
    ]
    found = read("a.txt", between.join(textwrap.fill(text, width) for text in paragraphs))
    assert [sentence.paragraph for sentence in found] == [1, 2, 2, 3]
    assert texts(found) == "|".join(paragraphs).replace(". ", ".|")


@pytest.mark.parametrize(
    "text",
    [
        "How to open the small door\nTurn the key twice to the left, and then push it hard.",
        "Open the file in a new window\nClose all the other windows\nSave the file as a copy",
    ],
)
def test_headings_and_labels_are_not_joined(read, text):
    assert texts(read("a.txt", text)) == text.replace("\n", "|")


def test_wrapping_adds_no_spaces_to_chinese(read):
    text = "春天的第一天我们一起走到河边的老磨坊，那里很久没有人去过了。" * 3
    assert texts(read("a.txt", textwrap.fill(text, 19), "zh")) == text.replace("。春", "。|春")


def test_presplit_lines_stay_whole(read):
    found = read("a.txt", "One. Two\n\nand three\n", presplit=True)
    assert [(s.text, s.ref) for s in found] == [("One. Two", "a.txt:1"), ("and three", "a.txt:3")]


CUES = ["Hello. When we\n<i>came</i> to", "Paris, it rained.", "- Why\n- No idea.", "[music]"]


@pytest.mark.parametrize(
    ("name", "head", "cue"),
    [
        ("a.srt", "", "{n}\n00:00:0{n},000 --> 00:00:0{n},500\n{{\\an8}}{text}\n\n"),
        (
            "a.vtt",
            "WEBVTT\n\nSTYLE\n::cue {}\n\n",
            "id-{n}\n00:0{n}.000 --> 00:0{n}.500 line:0\n<v Al>{text}\n\nNOTE no\n\n",
        ),
    ],
)
def test_subtitles(read, name, head, cue):
    found = read(name, head + "".join(cue.format(n=n, text=t) for n, t in enumerate(CUES, 1)))
    assert [(s.text, s.paragraph, s.seconds) for s in found] == [
        ("Hello.", 1, (1, 1.5)),
        ("When we came to Paris, it rained.", 1, (1, 2.5)),
        ("Why", 3, (3, 3.5)),
        ("No idea.", 3, (3, 3.5)),
        ("[music]", 4, (4, 4.5)),
    ]


def test_cues_without_punctuation_stay_apart(read):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n你好\n\n00:02.000 --> 00:03.000\n走吧\n"
    assert texts(read("a.vtt", cues, "zh")) == "你好|走吧"


REFUSED = {
    "a.pdf": ("%PDF-1.7", "pdftotext"),
    "old.docx": (b"\xd0\xcf\x11\xe0", "save it as .docx"),
    "text.docx": ("Hello", "no Word file"),
    "a.srt": ("Hello", "no cues"),
    "deep.html": ("<div>" * 100_000, "nested too deeply"),
    "deep.md": (">" * 1000 + " a", "nested too deeply"),
    "deep.docx": ({"document": "<w:p>" * 100_000}, "nested too deeply"),
    "bomb.docx": ({"document": " " * (2 << 20)}, "too large"),
    "marks.md": ("*a* " * 2000, "too large"),
    "lines.txt": ("\n" * 2000, "too large"),
    "sentences.txt": ("It is. " * 200, "too large"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(read, monkeypatch, name):
    monkeypatch.setattr(rich_text, "LARGEST_DOCUMENT", 1 << 20)
    monkeypatch.setattr(rich_text, "MOST_PARTS", 1000)
    monkeypatch.setattr(documents, "MOST_SENTENCES", 100)
    content, message = REFUSED[name]
    with pytest.raises(LexbridgeError, match=message):
        read(name, content)

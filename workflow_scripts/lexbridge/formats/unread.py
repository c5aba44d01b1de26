"""The formats that lexbridge knows and doesn't read, and what to give in place of each."""

from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source

_AS_DOCX = "Open it in Word or LibreOffice, and save it as .docx"
_SPREADSHEETS = ".xls .xlsb .ods .numbers"
# A row has endings, or the roots of XML files; what such a file is; and the remedy.
_DOCUMENTS = (
    (".pdf", "a PDF", "Give the file that it was made from, or run pdftotext on it"),
    (".doc", "an old Word file, or one with a password", _AS_DOCX),
    (".rtf .odt .pages", "a word processor's file", _AS_DOCX),
    (".epub", "an e-book", "Unpack it as a zip file, and give the folder of its chapters"),
    (".ass .ssa", "a SubStation file", "Save it as .srt"),
)
_OTHERS = (
    (_SPREADSHEETS, "a spreadsheet", "Save it as .xlsx, .csv or plain text"),
    ("html", "a web page", "Give it a name that ends in .html"),
    (".parquet .arrow .sqlite", "a binary table", "Save it as .jsonl or .csv"),
    (".sdltm .tmw .ttx", "a Trados file", "Export it as TMX"),
    (".sdlppx .sdlrpx .mqxlz .xlz", "a translation package", "Give it a name that ends in .zip"),
    (".7z .rar .zst", "an archive", "Unpack it, or pack it as .zip"),
    (".usx .usj .osis usx osis usfx XMLBIBLE", "a Bible", "Export it as USFM"),
    (".eaf ANNOTATION_DOCUMENT", "an ELAN file", "Export it as a FLEx file"),
    (".fwdata .fwbackup", "a FLEx project", "Export its texts as .flextext"),
    (".tbx .lift tbx martif lift", "a dictionary", "Give sentences and their translations"),
    (".resx .strings .properties TS resources", "a resource file", "Export it as XLIFF"),
)
_SUFFIX_BY_SIGNATURE = {b"%PDF-": ".pdf", b"\xd0\xcf\x11\xe0": ".doc", b"{\\rtf": ".rtf"}

UNREAD_DOCUMENTS = tuple(suffix for suffixes, _, _ in _DOCUMENTS for suffix in suffixes.split())
UNREAD_SPREADSHEETS = tuple(_SPREADSHEETS.split())


def refuse_unread(file: Source, sign: str) -> None:
    """`sign` is the file's ending, or its root element."""
    for signs, what, remedy in (*_DOCUMENTS, *_OTHERS):
        if sign in signs.split():
            raise LexbridgeError(
                f"{file} is {what}, in a format that lexbridge doesn't read ({sign}). {remedy}."
            )


def refuse_unread_document(file: Source) -> None:
    """Its first bytes count too, since it may have been renamed."""
    refuse_unread(file, file.suffix)
    with file.open() as stream:
        start = stream.read(8)
    for signature, suffix in _SUFFIX_BY_SIGNATURE.items():
        if start.startswith(signature):
            refuse_unread(file, suffix)
    if start.startswith(b"PK\3\4") and file.suffix != ".docx":
        raise LexbridgeError(f"{file} is not text. If Word wrote it, save it as .docx.")

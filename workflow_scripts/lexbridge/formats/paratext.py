"""What a Paratext project's Settings.xml and .vrs files say about the USFM files beside it."""

from dataclasses import dataclass, replace

from lexbridge.formats.markup import read_elements
from lexbridge.formats.source import Source
from lexbridge.formats.verses import ENGLISH, ORIGINAL, Numbering, Verse, read_mappings

SETTINGS = "Settings.xml"
_VERSIFICATIONS = {"1": ORIGINAL, "2": "lxx", "3": "vul", "4": ENGLISH, "5": "rsc", "6": "rso"}


@dataclass(frozen=True)
class Project:
    ending: str = ""  # of the names of its books' files
    encoding: str | None = None
    versification: str = ENGLISH


def project_of(book: Source) -> Project:
    """The project that a file belongs to. A file that stands alone gets the defaults."""
    settings = _beside(book, SETTINGS)
    return read_project(settings) if settings else Project()


def numbering_of(book: Source, project: Project) -> Numbering:
    """The project's standard numbering, with that one's file and custom.vrs if they are there."""
    standard = _beside(book, f"{project.versification}.vrs")
    originals: dict[Verse, list[Verse]] = {}
    for file in filter(None, (standard, _beside(book, "custom.vrs"))):
        # Only comments may be other than ASCII, and old files have them in any code page.
        lines = replace(file, encoding="latin-1").lines()
        originals |= read_mappings("\n".join(lines).removeprefix("\xef\xbb\xbf"))
    return Numbering(project.versification, originals, is_complete=bool(standard))


def read_project(settings: Source) -> Project:
    elements = {
        found.element.tag: found.element for found in read_elements(settings, {"ScriptureText/*"})
    }
    values = {name: (element.text or "").strip() for name, element in elements.items()}
    naming = elements["Naming"].attrib if "Naming" in elements else {}
    code_page = values.get("Encoding", "")
    return Project(
        ending=naming.get("PostPart") or values.get("FileNamePostPart", ""),
        encoding=f"cp{code_page}" if code_page.isdecimal() and code_page != "65001" else None,
        versification=_VERSIFICATIONS.get(values.get("Versification", ""), ENGLISH),
    )


def _beside(book: Source, name: str) -> Source | None:
    if book.member is None:
        path = book.path.with_name(name)
        return Source(path) if path.is_file() else None
    member = str(book.file.with_name(name))
    return replace(book, member=member) if book.archive and member in book.archive.names() else None

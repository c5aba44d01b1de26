"""What a Paratext project's Settings.xml says about the USFM files beside it."""

from dataclasses import dataclass, replace

from lexbridge.formats.markup import read_elements
from lexbridge.formats.source import Source

SETTINGS = "Settings.xml"


@dataclass(frozen=True)
class Project:
    ending: str = ""  # of the names of its books' files
    encoding: str | None = None
    original_numbering: bool = False  # verses are numbered as in the Hebrew and Greek


def project_of(book: Source) -> Project:
    """The project that a file belongs to. A file that stands alone gets the defaults."""
    if book.member is None:
        settings = Source(book.path.with_name(SETTINGS))
        return read_project(settings) if settings.path.is_file() else Project()
    name = str(book.file.with_name(SETTINGS))
    is_there = book.archive and name in book.archive.names()
    return read_project(replace(book, member=name)) if is_there else Project()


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
        original_numbering=values.get("Versification") == "1",
    )

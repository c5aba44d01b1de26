"""Filling the empty messages of a PO or POT file, as fuzzy ones that msgfmt accepts."""

import gettext
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from lexbridge.corpus.codes import base_code, full_code
from lexbridge.formats import gettext as po
from lexbridge.formats.drafts import (
    Blank,
    Draft,
    InlineCode,
    Translate,
    failure_note,
    fitting_encoding,
    spliced,
    unnamed_languages,
)
from lexbridge.formats.gettext import OBSOLETE, Message
from lexbridge.formats.sources import Source

FORMAT_STRING = "format string"  # a check

_Edit = tuple[int, int, str]

_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
_PLURAL_RULES = {  # any other language has a form for one, and a form for the rest
    "0": "bm bo dz id ig ii ja jv km ko lo ms my sah sg su th to vi wo yo yue zh",
    "n > 1": "ak am br fa fil fr ln mg oc pt_br ti tl wa",
    "n%10!=1 || n%100==11": "is mk",
    f"n%10==1 && n%100!=11 ? 0 : {_FEW} ? 1 : 2": "be bs hr ru sr uk",
    f"n==1 ? 0 : {_FEW} ? 1 : 2": "csb pl szl",
    "n==1 ? 0 : n>=2 && n<=4 ? 1 : 2": "cs sk",
    "n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2": "lt",
    "n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2": "lv",
    "n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2": "ro",
    "n==1 ? 0 : n==2 ? 1 : 2": "iu sat se sma smj smn sms",
    "n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3": "dsb hsb sl",
    "n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3": "gd",
    "n==1 ? 0 : n==0 || (n%100>1 && n%100<11) ? 1 : n%100>10 && n%100<20 ? 2 : 3": "mt",
    "n==1 ? 0 : n==2 ? 1 : n>2 && n<7 ? 2 : n>6 && n<11 ? 3 : 4": "ga",
    "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5": "cy",
    "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5": "ar",
}
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9]\d?)\s*;\s*plural\s*=([^;]+)")
_COUNTS = range(1000)
_UNSET = re.compile(r"|PACKAGE VERSION|YEAR-MO-DA.*|FULL NAME.*|LANGUAGE <.*|ENCODING")

_PRINTF = (
    r"%(?:\d+\$|\([^)]*\)|<(?!PRI)\w+>)?[-+ #0'I,]*[\d*$]*(?:\.[\d*$]*)?"
    r"(?:<PRI\w+>|\{\w+\}|[hlLqjzt]*[^\n])?"
)
_BRACES = r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}|[{}]"
# By the flag of a message. A format that isn't here is like printf's.
_DIRECTIVES = {
    "python-brace": _BRACES,
    "perl-brace": r"\{\w+\}",
    "csharp": _BRACES,
    "java": rf"''|'[^']*'?|{_BRACES}",
    "sh": r"\$\{\w+\}|\$\w+",
    **dict.fromkeys(["c++", "rust"], _BRACES),
    **dict.fromkeys(["qt", "qt-plural", "kde", "kde-kuit", "ycp", "smalltalk"], r"%L?(?:\d+|n)"),
    **dict.fromkeys(["lisp", "scheme"], r"~[\d,:@#]*."),
}
_FORMAT_FLAG = re.compile(r"(?<![\w+-])(?!no-|impossible-)(?:possible-)?([\w+-]+)-format\b")
_LITERALS = {"%%", "{{", "}}", "''"}
_NAMED = re.compile(r"%(?:\d+\$|[(<{]|L?\d+\Z)|\{\w|\$")

_NOTE = "# lexbridge: "
_FLAGS = re.compile(r"^[ \t]*#,[^\r\n]*", re.MULTILINE)
_ESCAPES = {ord(c): f"\\{name}" for name, c in zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True)}
_WRAPPED = re.compile(r".{1,77}\Z|.{1,76} |\S+ ?")


class Catalogue:
    def __init__(self, source: Source) -> None:
        content = source.read_whole(po.LARGEST_CATALOGUE)
        self._source, self._encoding = source, po.encoding_of(source, content)
        self._charset = po.declared_encoding(content)
        self._text = po.po_text(source, content, self._encoding)
        self._messages = messages = po.parse_po(source, self._text, self._encoding)
        self._header = next((m for m in messages if m.is_header and m.reason != OBSOLETE), None)
        self._fields = po.header_fields(messages)
        first, second = po.declared_languages(self._fields)
        is_blank = not any(any(m.translations) for m in messages if not m.is_header)
        if is_blank and source.suffix == ".pot" and base_code(second) == base_code(first or "en"):
            second = ""
        self.languages, self._is_template = (first, second), is_blank and not second
        self.likely_languages = "en", po.language_by_path(source)
        line_end = re.search(r"\r\n?|\n", self._text)
        self._line_end = line_end[0] if line_end else "\n"

    def fill(self, translate: Translate, target: str) -> tuple[bytes, list[Draft]]:
        if not target:
            raise unnamed_languages(self._source)
        plural_forms = self._fields.get("plural-forms", "")
        if self._is_template or not _plural_rule(plural_forms):
            plural_forms = _usual_plural_forms(target)
        rule = _plural_rule(plural_forms)
        assert rule
        empty = [
            (message, list(self._blanks(message, *rule)))
            for message in self._messages
            if message.reason != OBSOLETE and not message.is_header
            if not all(message.translations)
        ]
        translated = iter(translate([blank for _, blanks in empty for _, blank in blanks]))
        drafts, edits = list[Draft](), list[_Edit]()
        for message, blanks in empty:
            forms = {keyword: self._checked(message, next(translated)) for keyword, _ in blanks}
            drafts += forms.values()
            if forms:
                edits += self._edits(message, forms)
        if not (drafts or self._is_template):
            return self._text.encode(self._encoding, "surrogateescape"), []
        encoding = fitting_encoding(drafts, self._charset or "UTF-8", self._source)
        edits[:0] = self._header_edits(target, plural_forms, encoding)
        if encoding != self._encoding:
            edits += self._without_byte_escapes(edits)
        return spliced(self._text, edits).encode(encoding, "surrogateescape"), drafts

    def _blanks(
        self, message: Message, count: int, form_of: Callable[[int], int]
    ) -> Iterator[tuple[str, Blank]]:
        """Each empty msgstr's keyword, and the text that it translates."""
        singular, plural = message.texts["msgid"], message.texts.get("msgid_plural")
        if plural is None:
            yield "msgstr", self._blank(message, str(message.place), singular)
            return
        # Where 21 takes the form of 1, that form can't be a translation of "One file".
        is_shared = any(form_of(n) == form_of(1) for n in _COUNTS[2:])
        same_arguments = self._arguments(message, singular) == self._arguments(message, plural)
        singular_fits = count > 1 and (same_arguments or not is_shared)
        for form in range(count):
            if not message.texts.get(keyword := f"msgstr[{form}]"):
                text = singular if form == form_of(1) and singular_fits else plural
                yield keyword, self._blank(message, f"{message.place}[{form}]", text)

    def _blank(self, message: Message, ref: str, text: str) -> Blank:
        spans = (found.span() for found in self._directives(message, text) if found[0][0] != "'")
        return Blank(ref, text, tuple(InlineCode(*span) for span in spans))

    def _formats(self, message: Message) -> list[str]:
        flags = _FLAGS.findall(self._text[slice(*message.comments)].replace("\r", "\n"))
        return _FORMAT_FLAG.findall(" ".join(flags))

    def _directives(self, message: Message, text: str) -> list[re.Match[str]]:
        patterns = [_DIRECTIVES.get(name, _PRINTF) for name in self._formats(message)]
        return list(re.finditer("|".join(patterns), text)) if patterns else []

    def _arguments(self, message: Message, text: str) -> tuple[list[str], set[str]]:
        """The directives that take their arguments in turn, and those that name theirs."""
        found = [match[0] for match in self._directives(message, text) if match[0] not in _LITERALS]
        return [d for d in found if not _NAMED.match(d)], set(filter(_NAMED.match, found))

    def _checked(self, message: Message, draft: Draft) -> Draft:
        """With the line breaks that the msgid has at its ends, as msgfmt demands."""
        msgid = message.texts["msgid"]
        words = msgid.strip("\n")
        text = msgid.replace(words, draft.text.strip("\n"), 1) if words else msgid
        if "java" in self._formats(message):  # where a single apostrophe opens a quotation
            text = re.sub(r"(?<=\w)'(?=[\w{])", "''", text)
        is_safe = self._arguments(message, text) == self._arguments(message, draft.source)
        return replace(draft, text=text, failed=draft.failed + (FORMAT_STRING,) * (not is_safe))

    def _edits(self, message: Message, forms: dict[str, Draft]) -> Iterator[_Edit]:
        """A draft that could crash its program stands in a comment, and its message stays empty."""
        notes = list(filter(None, [failure_note(forms.values())]))
        if any(FORMAT_STRING in draft.failed for draft in forms.values()):
            texts = dict.fromkeys(draft.text for draft in forms.values())
            notes += [f'draft "{text.translate(_ESCAPES)}"' for text in texts]
            yield self._comments(message, notes, is_fuzzy=False)
            return
        yield self._comments(message, notes, is_fuzzy=True)
        end = max(end for _, end in message.spans.values())
        for keyword, draft in forms.items():
            statement = self._statement(keyword, draft.text)
            if keyword in message.spans:
                yield *message.spans[keyword], statement
            else:
                yield end, end, self._line_end + statement
        if "msgid_plural" in message.texts:  # a template has two forms, and a language may have one
            previous = 0
            for keyword, (_, stop) in message.spans.items():
                is_filled = keyword in forms or message.texts[keyword]
                if keyword.startswith("msgstr") and not is_filled:
                    yield previous, stop, ""
                previous = stop

    def _comments(self, message: Message, notes: Sequence[str], *, is_fuzzy: bool) -> _Edit:
        """In gettext's order: translators' comments, the others, flags, and the previous msgid."""
        old = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self._text[slice(*message.comments)])
        lines = [line for line in old if not line.startswith(_NOTE)]

        def insert(line: str, before: str) -> None:
            places = (n for n, other in enumerate(lines) if re.match(before, other))
            lines.insert(next(places, len(lines)), line + self._line_end)

        for note in notes:
            insert(_NOTE + note, r"#[.:,|]")
        if is_fuzzy and not message.reason:
            flags = next((n for n, line in enumerate(lines) if line.startswith("#,")), None)
            if flags is None:
                insert("#, fuzzy", r"#\|")
            else:
                lines[flags] = "#, fuzzy" + lines[flags][1:]
        return *message.comments, "".join(lines)

    def _statement(self, keyword: str, text: str) -> str:
        """Wrapped much as gettext does it."""
        lines = [line.translate(_ESCAPES) for line in re.findall(r"[^\n]*\n|[^\n]+", text)] or [""]
        if len(lines) > 1 or len(keyword + lines[0]) > 76:
            lines = ["", *(part for line in lines for part in _WRAPPED.findall(line))]
        return f"{keyword} " + self._line_end.join(f'"{line}"' for line in lines)

    def _header_edits(self, target: str, plural_forms: str, encoding: str) -> Iterator[_Edit]:
        """Set what a template leaves open, and what the drafts need."""
        fields, header = self._fields, self._header
        is_template = self._is_template
        defaults = {
            "Project-Id-Version": self._source.file.stem.encode("ascii", "replace").decode(),
            "PO-Revision-Date": fields.get("pot-creation-date", "unknown"),
            "Last-Translator": "lexbridge",
            "Language-Team": "none",
            "MIME-Version": "1.0",
            "Content-Transfer-Encoding": "8bit",
        }
        new = {
            name: value
            for name, value in defaults.items()
            if is_template and _UNSET.fullmatch(fields.get(name.lower(), ""))
        }
        if not self.languages[1]:
            new["Language"] = target.replace("-", "_")
        if encoding != self._charset:
            new["Content-Type"] = f"text/plain; charset={encoding}"
        if plural_forms != fields.get("plural-forms") and (
            "plural-forms" in fields or any("msgid_plural" in m.texts for m in self._messages)
        ):
            new["Plural-Forms"] = plural_forms
        text = header.translations[0] if header else ""
        for name, value in new.items():
            old = re.search(rf"(?im)^{name}:.*\n?", text)
            start, end = old.span() if old else (len(text), len(text))
            separator = "\n" if text[:start] and text[start - 1] != "\n" else ""
            text = f"{text[:start]}{separator}{name}: {value}\n{text[end:]}"
        if not header:
            lines = ['msgid ""', self._statement("msgstr", text), "", ""]
            yield 0, 0, self._line_end.join(lines)
        elif new:
            yield *header.spans["msgstr"], self._statement("msgstr", text)
        if header and is_template:
            comments = self._text[slice(*header.comments)]
            yield *header.comments, re.sub(r"#, *fuzzy *(?:\r\n?|\n)", "", comments)

    def _without_byte_escapes(self, edits: Sequence[_Edit]) -> list[_Edit]:
        """An escape such as \\366 stands for a byte of the old encoding."""
        edited = {edit[:2] for edit in edits}
        return [
            (start, end, self._statement(keyword, message.texts[keyword]))
            for message in self._messages
            for keyword, (start, end) in message.spans.items()
            if message.reason != OBSOLETE and (start, end) not in edited
            if re.search(r"\\[23x]", self._text[start:end])
        ]


def _usual_plural_forms(language: str) -> str:
    rules = {code: rule for rule, codes in _PLURAL_RULES.items() for code in codes.split()}
    rule = rules.get(full_code(language)) or rules.get(base_code(language), "n != 1")
    count = max(map(gettext.c2py(rule), _COUNTS)) + 1
    return f"nplurals={count}; plural=({rule});"


def _plural_rule(plural_forms: str) -> tuple[int, Callable[[int], int]] | None:
    """How many forms there are, and which one a number takes."""
    if not (found := _PLURAL_FORMS.search(plural_forms)):
        return None
    try:
        form_of = cache(gettext.c2py(found[2].strip()))
        return (int(found[1]), form_of) if max(map(form_of, _COUNTS)) < int(found[1]) else None
    except (ValueError, ArithmeticError, SyntaxError):
        return None

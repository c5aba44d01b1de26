"""Language codes, as people write them: en, EN, en-GB, en_US, ca-ES-valencia."""

import locale
import re
from collections.abc import Iterable

Pair = tuple[str, str]  # two language codes, or a word or text of each language

_TAG = re.compile(  # BCP 47, in the spelling of `full_code`
    r"""(?: [a-z]{2,3} (?:_[a-z]{3})?
            (?:_(?P<script>[a-z]{4}))?
            (?:_(?P<region>[a-z]{2}|[0-9]{3}))?
            (?:_(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*    # variants
            (?:_[a-z0-9](?:_[a-z0-9]{1,8})+)?           # extensions, and private use
          | x (?:_[a-z0-9]{1,8})+ )""",
    re.VERBOSE,
)
_WRITABLE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", re.IGNORECASE)
# Names of columns and endings of files that have the shape of a code. Many are, by ISO 639-3, the
# code of some small language as well, which must then be named outright.
_ORDINARY_WORDS = re.compile(
    r"(?:^|_)(?:key|url|uri|ref|uid|uuid|guid|idx|ids|num|seq|row|col|doc|tag|pos|src|tgt|trg|dst"
    r"|txt|text|str|msg|ctx|loc|len|val|sid|pid|qid|rev|ver|set|raw|old|new|alt|def|ipa|lex|gls"
    r"|top|end|day|age|sex|use|who|xml|tmx|csv|tsv|log|bak|tmp|tok|bpe|dev|png|jpg|pdf|zip"
    r"|lang|code|name|type|date|time|file|line|word|sent|note|notes|gloss|score|count|length"
    r"|number|index|source|target|comment|context|status|valid)(?:_|$)"
)


def is_code(text: str) -> bool:
    return len(text) < 64 and bool(_TAG.fullmatch(full_code(text)))


def names_language(text: str) -> bool:
    """Whether a header or a part of a file's name is to be taken for a language, unasked."""
    code = full_code(text)
    return is_code(text) and not _ORDINARY_WORDS.search(code) and not text.endswith("_id")


def code_of_name(name: str) -> str:
    """The code of one of the forty-odd languages whose name POSIX knows, or an empty string."""
    is_name = name.isalpha() and not is_code(name)
    code = re.match(r"([a-z]{2})_", locale.locale_alias.get(name.lower(), "") if is_name else "")
    return code[1] if code else ""


def full_code(code: str) -> str:
    return code.strip().lower().replace("-", "_")


def base_code(code: str) -> str:
    """The language without its script or region."""
    full = full_code(code)
    return full if full.startswith("x_") else full.partition("_")[0]


def language_tag(code: str) -> str:
    """A BCP 47 tag. A name that is none becomes a private one, as FLEx writes them: qaa-x-name."""
    tag = code.replace("_", "-")
    if _WRITABLE_TAG.fullmatch(tag):
        language, *subtags = tag.lower().split("-")
        usual = {2: str.upper, 4: str.title} if "x" not in subtags else {}
        return "-".join([language, *(usual.get(len(s), str.lower)(s) for s in subtags)])
    return "-".join(["qaa", "x", *re.findall(r"[a-z0-9]{1,8}", tag.lower())])


def script_of(code: str) -> str:
    """The script that a code names or, for Chinese, that its region implies. It may be empty."""
    if not (tag := _TAG.fullmatch(full_code(code))):
        return ""
    if tag["script"] or base_code(code) != "zh":
        return tag["script"] or ""
    return "hant" if tag["region"] in ("tw", "hk", "mo") else "hans"


def matching_codes(code: str, labels: Iterable[str]) -> list[str]:
    """The labels that spell `code` or, failing that, that add to it or leave a part of it out."""
    labels = [label for label in labels if label]
    return [label for label in labels if full_code(label) == full_code(code)] or [
        label for label in labels if is_code(label) and _nested(label, code)
    ]


def _nested(first: str, second: str) -> bool:
    fewer, more = sorted((set(full_code(code).split("_")) for code in (first, second)), key=len)
    return base_code(first) == base_code(second) and fewer <= more

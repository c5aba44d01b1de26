"""Writing small corpora, and reading them as the commands do."""

import io
import zipfile
from xml.sax.saxutils import escape

from lexbridge.corpus.segments import Tally
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate


def texts(sources):
    return [row.texts for row in read_rows(sources)]


def read(corpus, *arguments, **options):
    return texts(locate(corpus, *arguments, **options))


def rows_of(corpus, *arguments, **options):
    return dict(read_rows(locate(corpus, *arguments, **options)))


def tally_of(corpus, *arguments, **options):
    tally = Tally()
    list(read_rows(locate(corpus, *arguments, **options), tally))
    return tally


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def tmx_unit(by_code, attributes=""):
    variants = (f'<tuv xml:lang="{c}"><seg>{text}</seg></tuv>' for c, text in by_code.items())
    return f"<tu{attributes}>{''.join(variants)}</tu>\n"


def memory(*units, head=""):
    return f"{head}<tmx><body>{''.join(units)}</body></tmx>"


def tmx(pairs, codes=("EN-GB", "no"), head=""):
    units = (tmx_unit(dict(zip(codes, map(escape, pair), strict=True))) for pair in pairs)
    return memory(*units, head=head)

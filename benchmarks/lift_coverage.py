"""How many of a lexicon's commonest headwords its default LIFT export has.

python benchmarks/lift_coverage.py DIR VERNACULAR
"""

import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from lexbridge.api import Lexicon, export


def main(folder: str, vernacular: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        counts = export(folder, path := Path(scratch, "lexicon.lift"), source=vernacular)
        forms = ElementTree.parse(path).iterfind("entry/lexical-unit/form/text")
        exported = {(form.text or "").casefold() for form in forms}
    headwords = [listing.text.casefold() for listing in Lexicon(folder).headwords(vernacular)]
    print(counts)
    for size in (100, 1000):
        found = sum(headword in exported for headword in headwords[:size])
        print(f"{found} of the {size} commonest headwords")
    print("Missing from the first 100:", *(h for h in headwords[:100] if h not in exported))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The config that `lexbridge init` writes."""

from pathlib import Path

from lexbridge.atomic import write_text
from lexbridge.errors import LexbridgeError
from lexbridge.settings import workflow_root

_HEAD = """\
# Settings for `lexbridge run` in this folder. They are merged over the defaults, so keep here
# only what you change.

results_dir: results

# To train on a language pair of your own, remove the "# " from these lines and adapt them. Paths
# are below the data folder (./data), or absolute. Without a dictionary, leave out `dictionaries`
# and `pairs`, and ask for the target `vectors`.
#
# languages:
#   de: {corpus: bible/German.xml, tokenizer: moses}
# dictionaries:
#   de-en: muse/de-en.txt
# language_sets:
#   de_en: {languages: [de, en], pairs: [de-en]}
# table1:
#   sets: [de_en]

# The defaults follow, for reference.
#
"""


def write_starter(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise LexbridgeError(f"{path} already exists, and was left as it is.")
    defaults = (workflow_root() / "config.yaml").read_text("utf-8")
    settings = defaults.split("\n\n", 1)[1]  # without the comment on how to override it
    write_text(path, _HEAD + "".join(f"# {line}".rstrip() + "\n" for line in settings.splitlines()))

"""Starting our processes, and the packaged workflow from any folder, with that folder's config."""

import atexit
import gc
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from lexbridge.atomic import write_text
from lexbridge.errors import LexbridgeError, require_packages
from lexbridge.settings import workflow_root

LOCAL_CONFIG = Path("lexbridge.yaml")
# Flags that give the cores, or that may send jobs to a cluster, where this host's would be a cap.
_SETS_CORES = re.compile("-[cje]|--(cores|jobs|executor|profile|workflow-profile)")

_STARTER = """\
# Settings for `lexbridge run` in this folder. They are merged over the defaults, so keep here
# only what you change. Each default is explained in config.yaml or configs/defaults/, below
# {root}

results_dir: results

# To train on a language pair of your own, remove the "# " from the next lines and adapt them. Paths
# are below the data folder (./data), or absolute. A missing Bible or MUSE dictionary is downloaded.
# languages: {{de: {{corpus: bible/German.xml}}}}
# dictionaries: {{de-en: muse/de-en.txt}}
# language_sets: {{de_en: {{languages: [de, en], pairs: [de-en]}}}}
# table1: {{sets: [de_en], methods: [sentence_id, encoder_decoder, lexbridge]}}

# To try other settings, give them a name. Each gets a column of Table 1.
# variants: {{wide: {{base: encoder_decoder, size: 256}}}}
# seeds: [1, 2, 3]
"""


def tune_process() -> None:
    """For a process that is ours alone, before its heavy imports."""
    # Searching numba's and torch's objects for cycles, also at exit, is a quarter of a short run.
    gc.set_threshold(10_000, 50, 100)
    atexit.register(gc.freeze)
    # Torch's idle threads spin for long by default, which on a busy machine starves the others.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Add the packaged Snakefile and profile, and the folder's own config unless one is named.

    A shipped overlay or profile, such as `configs/paper.yaml`, is found from any folder.
    """
    root = workflow_root()
    shipped = {f"configs/{path.name}": str(path) for path in (root / "configs").glob("*.yaml")}
    shipped["profiles/slurm"] = str(root / "profiles" / "slurm")
    resolved = [word if Path(word).exists() else shipped.get(word, word) for word in arguments]
    command = [sys.executable, "-m", "snakemake"]
    if LOCAL_CONFIG.exists() and not any(word.startswith("--configfile") for word in resolved):
        command += ["--configfile", str(LOCAL_CONFIG)]
    if not any(_SETS_CORES.match(word) for word in resolved):
        command += ["--cores", "all"]
    command += ["--workflow-profile", str(root / "profiles" / "default")]
    return [*command, "--snakefile", str(root / "Snakefile"), *resolved]


def run_workflow(arguments: Sequence[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status need no passing on."""
    require_packages("The workflow", "snakemake", "torch", "gensim", "pandas")
    command = snakemake_command(arguments)
    os.execv(command[0], command)


def write_starter(path: Path) -> None:
    """Write the config of `lexbridge init`."""
    if path.exists() or path.is_symlink():
        raise LexbridgeError(f"{path} already exists, and was left as it is.")
    write_text(path, _STARTER.format(root=workflow_root()))

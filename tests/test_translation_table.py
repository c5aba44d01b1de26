import json

import pytest

from lexbridge.evaluation.translation import Scorer
from lexbridge.experiments.runs import Cell
from lexbridge.experiments.tables import read_table
from lexbridge.experiments.translation_tables import long_form
from lexbridge.settings.translation import TextSettings
from lexbridge.translation.units import save_tokenizer

SPACES = TextSettings(tokenizer="none", tokenizer_model=None, truecase=False, nfkc=False)
REFERENCES = [f"the goat number {n} went home" for n in range(60)]
HALF_RIGHT = [line if n % 2 else "a sheep ran far away again" for n, line in enumerate(REFERENCES)]


@pytest.mark.parametrize("other", ["fine_tuning", "random"])
def test_every_model_has_an_interval_and_only_a_baseline_gives_margins(tmp_path, other):
    save_tokenizer(tmp_path, "en", SPACES)
    (tmp_path / "dev.en").write_text("\n".join(REFERENCES) + "\n")
    outputs = {other: HALF_RIGHT, "linear": REFERENCES}
    for system, lines in outputs.items():
        (tmp_path / system).mkdir()
        (tmp_path / system / "dev.txt").write_text("\n".join(lines) + "\n")
        scores = Scorer(REFERENCES, "en").scores(lines)
        (tmp_path / system / "dev.json").write_text(json.dumps(scores))
    cells = [Cell(system, "word", "60", 1) for system in outputs]
    files = ([tmp_path / system / name for system in outputs] for name in ("dev.json", "dev.txt"))
    out = tmp_path / "projections_long.csv"
    long_form(cells, {}, *files, [], tmp_path, tmp_path, [], out)

    table = read_table(out)
    # Half of 60 sentences are right, so the interval is 1.96 * sqrt(0.25 / 60) to either side.
    assert list(map(float, table["bleu_interval"])) == pytest.approx([12.7, 0], abs=1.5)
    assert table["over_fine_tuning"][1] == ("50.0" if other == "fine_tuning" else "")

"""Finding a model's name for a language, and refusing a pair that it lacks."""

import json
import shutil

import pytest

from lexbridge.api import LexbridgeError, translate
from lexbridge.pipelines.translation import open_published
from lexbridge.translation.direction import Route, find_label
from toy import ROOT

transformers = pytest.importorskip("transformers")
import tiny_models  # noqa: E402

NLLB = "ace_Arab ace_Latn aka_Latn kor_Hang nno_Latn nob_Latn pbt_Arab prs_Arab pes_Arab"
NLLB += " srp_Cyrl swh_Latn twi_Latn yue_Hant zho_Hans zho_Hant"
MARIAN = "cmn cmn_Hans cmn_Hant jap pob por srp_Cyrl srp_Latn"
M2M100 = "da hr no sr zh"


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (NLLB, "sw=swh_Latn zh=zho_Hans zh_TW=zho_Hant zh_Hant_TW=zho_Hant zh-Hans-HK=zho_Hans"),
        (NLLB, "no=nob_Latn nn=nno_Latn tw=twi_Latn ps=pbt_Arab ko-KR=kor_Hang ace=ace_Latn"),
        (NLLB, "fa=pes_Arab fa_AF=prs_Arab sr=srp_Cyrl sr_Latn= source= x_mine="),
        (MARIAN, "zh=cmn_Hans zh_TW=cmn_Hant zh-HK=cmn_Hant ja=jap sr-ME=srp_Latn"),
        (MARIAN, "pt=por pt_PT=por pt_BR=pob"),
        (M2M100, "nb=no nb_NO=no nn= bs= yue= zh_TW=zh"),
    ],
)
def test_a_code_finds_the_models_label(labels, expected):
    expected = dict(pair.split("=") for pair in expected.split())
    assert {code: find_label(code, labels.split()) or "" for code in expected} == expected


def test_another_script_may_be_read_but_is_not_written():
    route = Route(["zh"], ["zh"])
    assert route.complete(["zh_TW", "zh_CN"]) == ["zh_TW", "zh_CN"]
    assert route.complete(["zh_CN", "zh_TW"]) is None


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for family in ("t5", "marian", "nllb"):
        getattr(tiny_models, family)(folder / family)

    def change(name, more):
        (folder / name).write_text(json.dumps(more(json.loads((folder / name).read_bytes()))))

    tasks = {f"translation_en_to_{code}": {"prefix": f"{code}:"} for code in ("de", "fr")}
    change("t5/config.json", lambda config: config | {"task_specific_params": tasks})
    shutil.copytree(folder / "marian", folder / "tagged")
    tags = {"0": ">>cmn_Hans<<", "1": ">>cmn_Hant<<"}
    change("tagged/vocab.json", lambda ids: {tags.get(token, token): n for token, n in ids.items()})
    change("tagged/tokenizer_config.json", lambda config: config | {"source_lang": "ROMANCE"})
    return folder


@pytest.mark.parametrize(
    ("name", "languages", "message"),
    [
        ("t5", ("en", "es"), "from en to es, only en to de; en to fr"),
        ("t5", ("de", "en"), "only en to de; en to fr"),
        ("t5", None, "translates en to de; en to fr. Name a pair"),
        ("marian", ("en", "de"), "only en to es"),
        ("marian", ("es", "en"), "only en to es"),
        ("tagged", ("fr", "ja"), "only several languages to cmn_Han"),
        ("tagged", None, "Name a pair"),
        ("nllb", ("en", "sw"), "to sw, only between deu_Latn, eng_Latn, spa_Latn"),
        ("nllb", None, "--from and --to"),
        (ROOT / "tests/stored/format2/pretrained", ("en", "es"), "only en to ja"),
    ],
)
def test_a_pair_that_the_model_lacks_is_refused(models, name, languages, message):
    with pytest.raises(LexbridgeError, match=message):
        translate(models / name, "dog", languages=languages)


@pytest.mark.parametrize(
    ("name", "asked", "prefix", "expected"),
    [
        ("t5", ("en-US", "fr_CA"), None, ("en-US", "fr_CA", "fr:")),
        ("t5", ("", "de"), None, ("en", "de", "de:")),
        ("t5", ("en", "es"), "es:", ("en", "es", "es:")),
        ("marian", ("", ""), None, ("en", "es", "")),
        ("tagged", ("fr", "zh_TW"), None, ("fr", "zh_TW", ">>cmn_Hant<<")),
    ],
)
def test_a_pair_points_the_model(models, name, asked, prefix, expected):
    model = open_published(models / name)
    model.point(model.pair(asked, prefix), prefix)
    assert (*model._model().languages, model._model().prefix) == expected


def test_a_model_of_bytes_is_refused(tmp_path):
    transformers.T5Config().save_pretrained(tmp_path)
    transformers.ByT5Tokenizer().save_pretrained(tmp_path)
    with pytest.raises(LexbridgeError, match="not bytes, as ByT5"):
        translate(tmp_path, "dog", prefix="")

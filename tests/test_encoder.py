"""Aligning with a pretrained encoder. The one here is tiny, and knows a made-up dictionary."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.decoding import Alignments
from lexbridge.alignment.joining import join
from lexbridge.api import LexbridgeError, Lexicon, align
from lexbridge.cli import main
from lexbridge.experiments import alignment_table
from lexbridge.experiments.plan import Plan
from lexbridge.pipelines import align as pipeline
from lexbridge.pipelines.configuration import load_config

transformers = pytest.importorskip("transformers")

from lexbridge.alignment.encoder import Encoder  # noqa: E402

CONFIG = load_config()
COMPUTE = CONFIG.compute.changed(device="cpu", threads=1)
FOLDER = Path(__file__).parent / "stored/format2/lexicon"
WORDS, WINDOW = 40, 16
# Each word is a capital letter, so that the encoder knows it only in its own case.
FIRST, SECOND = ([chr(start + n) for n in range(WORDS // 2)] for start in (0x41, 0x410))
FIRST, SECOND = ([*side, *(letter + "x" for letter in side)] for side in (FIRST, SECOND))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """Word n of each language has the same vector, which the three layers hardly change."""
    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FIRST, *SECOND, "##s"]
    vocabulary = {token: n for n, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 8, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=3, max_position_embeddings=WINDOW, **sizes
    )
    torch.manual_seed(0)
    network = transformers.BertModel(config)
    table = network.embeddings.word_embeddings.weight.data.normal_()
    table[5 + WORDS : 5 + 2 * WORDS] = table[5 : 5 + WORDS]
    network.save_pretrained(folder)
    return folder


def text(count=150):
    """Translations word for word, and then a pair of new words whose middle two change places."""
    rng = np.random.default_rng(0)
    drawn = [rng.choice(WORDS - 2, rng.integers(4, 9), replace=False) for _ in range(count)]
    numbers = [*((row, row) for row in drawn), ([0, 1, 38, 39, 2], [0, 1, 39, 38, 2])]
    return [(" ".join(FIRST[n] for n in a), " ".join(SECOND[n] for n in b)) for a, b in numbers]


CROSSED = [(0, 0), (1, 1), (2, 3), (3, 2), (4, 4)]


def links_of(*cells):
    """Of one pair, from (first, second, probability)."""
    first, second, probabilities = np.array(cells).T
    places = np.stack([0 * first, first, second]).astype(np.int32)
    return Alignments.of([(places, probabilities.astype(np.float32))], np.ones(1))


def test_the_encoder_mends_a_pair_that_the_text_cannot_teach(bert):
    *_, alone = align(text(), cores=1)
    *_, joined = align(text(), encoder=bert, cores=1)
    assert (2, 2) in alone.links
    assert joined.links == CROSSED
    assert joined.score == alone.score


def test_an_encoder_that_knows_no_word_changes_nothing(bert, caplog):
    unknown = [(first, second.lower()) for first, second in text()]
    assert list(align(unknown, encoder=bert, cores=1)) == list(align(unknown, cores=1))
    assert "is not used" in caplog.text


def test_a_sentence_longer_than_the_window_is_linked_to_its_end(bert):
    for length in (WINDOW - 4, WINDOW - 3, WINDOW + 1, WORDS):
        pairs = [(FIRST[:length], SECOND[:length][::-1]), ([], ["A"]), (["A"], [SECOND[0]])]
        found = Encoder(str(bert), COMPUTE).links(pairs).above(0.6).sets()
        assert found == [{(n, length - 1 - n) for n in range(length)}, set(), {(0, 0)}]


def test_words_with_no_subwords_or_several_keep_their_places(bert):
    pair = ["\u200b", "As", "B", "C"], [SECOND[2], SECOND[0], SECOND[1]]
    encoder = Encoder(str(bert), COMPUTE)
    assert encoder.links([pair]).above(0.7).sets() == [{(1, 1), (2, 2), (3, 0)}]
    assert encoder.links([]).sets() == []
    assert len(encoder._network.encoder.layer) == 2


@pytest.mark.parametrize(("agreement", "weight"), [(0.4, 0), (0.65, 0.3), (0.95, 0.6)])
def test_the_encoders_weight_follows_its_agreement_with_our_sure_links(agreement, weight):
    ours, encoded = links_of((0, 0, 1), (1, 0, 0.5)), links_of((0, 0, agreement), (1, 1, 1))
    joined = join(ours, encoded, Bitext.of([(["a", "b"], ["c", "d"])]), csr_array((2, 2)))
    assert joined.sets() == [{(0, 0), (1, 0), (1, 1)}]
    assert joined.probabilities[1:] == pytest.approx([0.5 * (1 - weight), weight], abs=1e-6)


def test_the_encoder_neither_lowers_a_known_pair_nor_raises_a_rejected_one():
    ours, encoded = links_of((0, 0, 1), (1, 0, 0.8)), links_of((0, 0, 1), (1, 1, 1))
    priors = csr_array(np.array([[0, 0], [3, -1]], np.float32))
    joined = join(ours, encoded, Bitext.of([(["a", "b"], ["c", "d"])]), priors)
    assert joined.probabilities == pytest.approx([1, 0.8, 0])


def test_the_command_prints_json_shows_progress_and_leaves_out_faulty_lines(
    bert, write, capsys, monkeypatch
):
    monkeypatch.setattr(pipeline, "_faulty", lambda rows, codes: [1])
    lines = write("text", "".join(f"{a} ||| {b}\n" for a, b in text()))
    known = write("known.tsv", f"{FIRST[3]}\t{SECOND[3]}\n")
    options = ["--encoder", bert, "--device", "cpu", "--format", "json", "--known", known]
    assert main(["align", *map(str, [lines, *options])]) == 0
    printed = capsys.readouterr()
    records = list(map(json.loads, printed.out.splitlines()))
    assert [(i, j) for i, j, _ in records[-1]["links"]] == CROSSED
    assert (records[1]["links"], records[1]["score"]) == ([], None)
    assert "Encoding the sentences" in printed.err


def test_a_folder_aligns_with_an_encoder(bert):
    pairs = text(0) + [
        (f"{a} {b}", f"{a} {b}") for a, b in zip("ABCDEFGH", "IJKLMNOP", strict=True)
    ]
    joined, *_ = Lexicon(FOLDER).align(pairs, encoder=bert, tokenized=True)
    assert joined.links == CROSSED


def test_pickled_weights_are_not_opened(bert, tmp_path):
    for path in bert.glob("*.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    weights = transformers.AutoModel.from_pretrained(bert).state_dict()
    torch.save(weights, tmp_path / "pytorch_model.bin")
    with pytest.raises(LexbridgeError, match=r"not a whole model folder.*safetensors"):
        align(text(), encoder=tmp_path)


@pytest.mark.parametrize("kind", ["t5", "bart", "gpt2", "vit"])
def test_a_model_that_is_no_text_encoder_is_refused_before_its_weights_are_read(kind, tmp_path):
    transformers.AutoConfig.for_model(kind).save_pretrained(tmp_path)
    with pytest.raises(LexbridgeError, match=f"is a {kind} model, and no encoder"):
        align(text(), encoder=tmp_path)


def test_what_cannot_take_effect_is_refused(bert, monkeypatch):
    with pytest.raises(LexbridgeError, match="not `union`"):
        align(text(), encoder=bert, symmetrize="union")
    with pytest.raises(LexbridgeError, match="Only an encoder runs on a GPU"):
        align(text(), device="cuda")
    monkeypatch.setattr(pipeline, "find_spec", lambda name: None)
    with pytest.raises(LexbridgeError, match="extra `pretrained`"):
        align(text(), encoder=bert)


def test_the_table_scores_the_encoder_alone_and_joined(bert, tmp_path):
    rows = [
        f"{a}\t{b}\t{' '.join(f'{n}-{n}' for n in range(len(a.split())))}\n" for a, b in text()[:-1]
    ]
    crossed = "\t".join([*text()[-1], " ".join(f"{i}-{j}" for i, j in CROSSED)])
    files = [tmp_path / f"{part}.tsv" for part in ("dev", "test", "train")]
    for path, part in zip(files, (rows[:20], [crossed], rows[20:]), strict=True):
        path.write_text("".join(part), "utf-8")
    gold, encoded, out = CONFIG.gold_alignments["xlwa_es"], tmp_path / "links", tmp_path / "out"
    alignment_table.encode(str(bert), COMPUTE, gold, files, encoded)

    def aer(method, *more):
        settings = CONFIG.aligner, CONFIG.link_classifier.fitting, gold
        alignment_table.score(*settings, method, files, [], [], list(more), out)
        return json.loads(out.read_bytes())["aer"]

    assert aer("encoder", encoded) == aer("lexbridge_encoder", encoded) == 0 < aer("lexbridge")
    assert "encoder" in Plan(CONFIG).aligners
    demo = CONFIG.model_copy(update={"synthetic_verses": 100})
    assert "encoder" not in Plan(demo).aligners

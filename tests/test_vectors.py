import gzip

import numpy as np
import pytest
import safetensors.numpy
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.embeddings.model_file import load_vectors, save_model
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import compose
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors

CLEAN = "2 2\né 1 -0.5\na\u00a0b 0 2e-1\n"
VECTORS = Vectors(["é", "a\u00a0b"], np.array([[1, -0.5], [0, 0.2]], dtype=np.float32))
WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just("\u3000"), min_size=1)
NUMBERS = st.floats(width=32, allow_nan=False, allow_infinity=False)


def assert_same(found, expected):
    assert found.words == expected.words
    np.testing.assert_array_equal(found.matrix, expected.matrix)


@given(st.dictionaries(WORDS.map(compose), st.tuples(NUMBERS, NUMBERS), min_size=1))
def test_we_and_gensim_read_back_what_was_written(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("vectors") / "x.vec"
    vectors = Vectors(list(rows), np.array(list(rows.values()), dtype=np.float32))
    write_vectors(path, vectors)
    assert_same(read_vectors(path), vectors)
    theirs = KeyedVectors.load_word2vec_format(str(path))
    assert_same(Vectors(theirs.index_to_key, theirs.vectors), vectors)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.vec", CLEAN),
        ("x.vec", CLEAN[4:]),
        ("x.vec", "\ufeff" + CLEAN.replace("\n", " \r\n") + "\r\n"),
        ("x.vec", CLEAN.replace(" ", "\t").replace("é", "e\u0301")),
        ("x.vec", CLEAN[4:] + "é 9 9\n"),
        ("x.vec.gz", gzip.compress(CLEAN.encode(), mtime=0)),
    ],
    ids=range(6),
)
def test_same_as_the_clean_file(write, name, content):
    assert_same(read_vectors(write(name, content)), VECTORS)


def test_binary(tmp_path):
    theirs = KeyedVectors(2)
    theirs.add_vectors(VECTORS.words, VECTORS.matrix)
    theirs.save_word2vec_format(str(tmp_path / "x.bin"), binary=True)
    assert_same(read_vectors(tmp_path / "x.bin"), VECTORS)
    with pytest.raises(LexbridgeError, match=r"ends in \.bin"):
        read_vectors((tmp_path / "x.bin").rename(tmp_path / "x.vec"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("2 2", "3 2"), "has 2 vectors, but its first line says 3"),
        (CLEAN.replace(" -0.5", ""), "line 2: expected a word and 2 numbers"),
        (CLEAN.replace("-0.5", "-0,5"), "line 2: .*-0,5"),
        (CLEAN.replace("-0.5", "nan"), "NaN"),
        ("", "no vectors"),
    ],
)
def test_refusals_name_the_cause(write, content, message):
    with pytest.raises(LexbridgeError, match=message):
        read_vectors(write("x.vec", content))


def test_model_file_round_trip_and_refusals(tmp_path):
    path = tmp_path / "model.safetensors"
    arrays = dict.fromkeys(["vectors/es", "vectors/en"], VECTORS.matrix)
    save_model(path, {"es": VECTORS.words, "en": ["one"]}, arrays)
    assert_same(load_vectors(path, "es"), VECTORS)
    with pytest.raises(LexbridgeError, match="1 words of `en` but 2 vectors"):
        load_vectors(path, "en")
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(LexbridgeError, match="not a whole"):
        load_vectors(path, "es")
    safetensors.numpy.save_file({}, path, {"lexbridge": '{"format": 99}'})
    with pytest.raises(LexbridgeError, match="newer"):
        load_vectors(path, "es")


@pytest.mark.parametrize("name", ["x.vec.gz", "x.vec.xz", "x.bin", "x.bin.bz2"])
def test_a_file_is_written_as_its_name_says(tmp_path, name):
    write_vectors(tmp_path / name, VECTORS)
    assert_same(read_vectors(tmp_path / name), VECTORS)
    theirs = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert_same(Vectors(theirs.index_to_key, theirs.vectors), VECTORS)


def test_rows_whose_word_has_a_space_are_skipped_and_counted(write, caplog):
    assert_same(read_vectors(write("x.vec", "4" + CLEAN[1:] + "  1 1\n. . 1 1\n")), VECTORS)
    assert "skipped 2 " in caplog.text


def test_a_fasttext_model_and_a_bad_byte_are_named(write):
    with pytest.raises(LexbridgeError, match=r"fastText model.*\.vec"):
        read_vectors(write("x.bin", b"\xba\x16\x4f\x2f\x0c\0\0\0"))
    path = write("x.vec", CLEAN.encode("latin-1"))
    with pytest.raises(LexbridgeError, match="line 2: this is not UTF-8"):
        read_vectors(path)
    assert_same(read_vectors(path, "latin-1"), VECTORS)


def test_text_has_nine_significant_digits_as_printf_rounds_them(tmp_path):
    edges = np.float32([0, -0.0, 1, 0.5, 0.1, -0.01, 1e-3, 1e-4, 2**-13, -1e-38, 123.5])
    rng = np.random.default_rng(0)
    drawn = rng.normal(size=(300, len(edges))) * 10 ** rng.uniform(-5, 1, (300, 1))
    beside = [np.nextafter(edges, np.float32(towards)) for towards in (-9, 9)]
    matrix = np.float32([edges, *beside, *drawn])
    write_vectors(tmp_path / "a.vec", Vectors(["w"] * len(matrix), matrix))
    expected = ["w" + "".join(f" {number:.9g}" for number in row) for row in matrix.tolist()]
    assert (tmp_path / "a.vec").read_text().splitlines()[1:] == expected

"""Exports, read back by the tools they are meant for."""

import csv
import re
import subprocess
import sys

import netemb
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb import Embedding

IDS = ["a", "007", "-5", "Zoë", "東京", "x" * 300, "<b>", "#tag", '"q"', "a,b", "no\xa0break"]
ENDINGS = [".netemb", ".emb", ".bin", ".npy", ".csv", ".tsv"]


def any_floats(rows, dim):
    """Random bit patterns, so that every exponent and the longest numbers appear."""
    values = np.random.default_rng(0).integers(2**32, size=(rows, dim), dtype=np.uint32)
    return np.nan_to_num(values.view(np.float32), nan=-0.0)


def same_bits(actual, expected):
    return actual.shape == expected.shape and actual.tobytes() == expected.tobytes()


def first_column(path, delimiter=","):
    with open(path, newline="", encoding="utf-8") as file:
        return [row[0] for row in csv.reader(file, delimiter=delimiter)][1:]


@pytest.fixture
def emb():
    return Embedding(IDS, any_floats(len(IDS), 37))


@pytest.mark.parametrize("name", ["m.emb", "m.txt", "m.VEC", "m.bin"])
def test_gensim_reads_word2vec(emb, tmp_path, name):
    emb.export(tmp_path / name)
    read = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "m.bin")
    assert read.index_to_key == IDS
    assert same_bits(read.vectors, emb.vectors)


@pytest.mark.parametrize(("name", "separator"), [("m.csv", ","), ("m.tsv", "\t")])
def test_pandas_reads_tables(emb, tmp_path, name, separator):
    emb.export(tmp_path / name)
    frame = pd.read_csv(tmp_path / name, sep=separator, dtype=str, index_col="id")
    assert list(frame.index) == IDS
    assert list(frame.columns) == [f"v{i}" for i in range(37)]
    assert same_bits(frame.to_numpy().astype(np.float32), emb.vectors)


def test_numpy_reads_npy_and_the_ids_lie_beside_it(emb, tmp_path):
    emb.export(tmp_path / "m.npy")
    assert same_bits(np.array(np.load(tmp_path / "m.npy", mmap_mode="r")), emb.vectors)
    assert (tmp_path / "m.ids.txt").read_text("utf-8").splitlines() == IDS


@pytest.mark.parametrize("name", ["m.emb", "m.bin"])
def test_many_blocks_keep_their_order_on_any_thread_count(tmp_path, name):
    emb = Embedding(range(9000), any_floats(9000, 100))
    emb.export(tmp_path / name, threads=1)
    serial = (tmp_path / name).read_bytes()
    emb.export(tmp_path / name, threads=3)
    assert (tmp_path / name).read_bytes() == serial
    loaded = netemb.load(tmp_path / name)
    assert loaded.ids == [str(node) for node in range(9000)]
    assert same_bits(loaded.vectors, emb.vectors)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "-", "-inf", "'=1"]
    harmless = ["-5", "+47", "-0.5", "-1e3", "007", "a=b", "'tis", "'-5", "a;=1"]
    Embedding(formulas + harmless, np.ones((17, 1))).export(tmp_path / "m.csv")
    assert first_column(tmp_path / "m.csv") == ["'" + node for node in formulas] + harmless
    assert '\n"a;=1",1\n' in (tmp_path / "m.csv").read_text()


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.text("ab1.é ,;\"'=+-@\t\r\n", max_size=5), min_size=1, unique=True))
def test_any_id_can_be_recovered_from_a_table(tmp_path_factory, ids):
    path = tmp_path_factory.getbasetemp() / "table"
    escaped = re.compile(r"^'(?='*(?:[=@\t\r]|[+-](?!(?:\d+\.?\d*|\.\d+)\Z)))")
    for name, delimiter in (("csv", ","), ("tsv", "\t")):
        Embedding(ids, np.ones((len(ids), 2))).export(path, name)
        assert [escaped.sub("", cell) for cell in first_column(path, delimiter)] == ids


def test_bipartite_ids_are_written_with_their_side(tmp_path):
    Embedding([(0, 4), (1, 4)], [[0.5], [-1e-7]], bipartite=True).export(tmp_path / "m.emb")
    assert (tmp_path / "m.emb").read_text() == "2 1\n0:4 0.5\n1:4 -1e-07\n"


@pytest.mark.parametrize("name", ["m.emb", "m.bin"])
def test_word2vec_refuses_a_space_and_names_the_formats_that_hold_it(tmp_path, name):
    emb = Embedding(["Oslo", "New York"], np.eye(2))
    with pytest.raises(ValueError, match=r"'New York'.*netemb.*npy.*csv.*tsv"):
        emb.export(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("node", "name"), [("", "m.emb"), ("a\0", "m.bin"), ("a\nb", "m.npy")])
def test_other_ids_that_would_not_read_back_are_refused(tmp_path, node, name):
    with pytest.raises(ValueError, match="cannot hold the id"):
        Embedding([node], [[1]]).export(tmp_path / name)


def test_the_format_must_be_known(emb, tmp_path):
    for name in ("m", "m.json", "m.emb.gz", "m.e"):
        with pytest.raises(ValueError, match=r"names no format.*word2vec \(\.emb \.txt \.vec\)"):
            emb.export(tmp_path / name)
    with pytest.raises(ValueError, match="unknown format 'xml'"):
        emb.export(tmp_path / "m.csv", "xml")
    emb.export(tmp_path / "m.txt", "tsv")
    assert (tmp_path / "m.txt").read_text("utf-8").startswith("id\tv0\t")


def test_bad_places_raise_the_usual_errors(emb, tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        emb.export(tmp_path / "missing" / "m.emb")
    with pytest.raises(IsADirectoryError):
        emb.save(tmp_path)
    with pytest.raises(ValueError, match="two files"):
        emb.export("-", "npy")


def test_the_training_input_is_never_overwritten(emb, tmp_path):
    edges = tmp_path / "g.ids.txt"
    edges.write_text("a b\n")
    trained = Embedding._from_native(emb._native, [edges])
    for path in (edges, tmp_path / "g.npy"):
        with pytest.raises(ValueError, match="overwrite the input"):
            trained.export(path)
    assert edges.read_text() == "a b\n"


def test_standard_output_gets_word2vec_text(capfd):
    Embedding(["a"], [[1, 2]]).export("-")
    assert capfd.readouterr().out == "1 2\na 1 2\n"


def test_a_full_disk_leaves_every_earlier_file_whole(tmp_path):
    names = ["m.ids.txt"] + [f"m{ending}" for ending in ENDINGS]
    for name in names:
        (tmp_path / name).write_text("old")
    script = """
import resource, sys, numpy, netemb
emb = netemb.Embedding(range(100), numpy.ones((100, 100)))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for name in sys.argv[1:]:
    try:
        emb.export(name)
    except OSError as error:
        print(error.filename)
"""
    command = [sys.executable, "-c", script, *names[1:]]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == names[1:]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        names, "old"
    )

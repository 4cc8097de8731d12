"""`netemb nn`, and features from files."""

import gzip
import sys

import netemb
import numpy as np
import pandas as pd
import pytest
from netemb.__main__ import main
from nn_data import EDGES, FEATURES, IDS, TEST, TRAIN, VALID, tastes
from planted import write_edges
from scipy.sparse import csr_array, save_npz

pytest.importorskip("torch")

from netemb.nn._features import read_features

QUICK = "--seed 0 --threads 1 --dim 16 --epochs 40"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder of input files, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    write_edges("edges.csv", EDGES)
    pd.DataFrame(FEATURES).to_csv("features.csv")
    for name, labels in (("train", TRAIN), ("valid", VALID), ("test", TEST)):
        pd.Series(labels).to_csv(f"{name}.csv", header=False)

    def run(words, status=0):
        monkeypatch.setattr(sys, "argv", ["netemb", "nn", *words.split()])
        found = main()
        out, error = capfd.readouterr()
        assert found == status, error
        return error if status else out

    return run


def test_nodes_are_classified_as_in_python(run, tmp_path):
    run(
        f"train edges.csv --features features.csv --labels train.csv --valid valid.csv -o m {QUICK}"
    )
    net = netemb.nn.train(
        "edges.csv", "features.csv", "train.csv", "valid.csv", seed=0, threads=1, dim=16, epochs=40
    )
    assert float(run("score m test.csv")) == pytest.approx(net.score("test.csv"), abs=1e-4)
    assert run("predict m 201 202") == "node\tlabel\n201\tg1\n202\tg2\n"
    run("predict m --probabilities -o p.csv")
    table = pd.read_csv("p.csv", index_col="node")
    assert list(table) == net.classes and np.allclose(table, net.predict_proba(), atol=1e-6)
    (tmp_path / "new.csv").write_text("=x,1\n=x,5\n=x,9\n")
    (tmp_path / "new-features.csv").write_text("=x" + ",0" * 8)
    assert "'=x\tg1" in run("predict m --edges new.csv --features new-features.csv")
    assert "no id 'nobody'" in run("predict m nobody", 1)
    assert "cannot recommend" in run("recommend m", 1)
    for words in ("predict m -o m", "train edges.csv --labels train.csv -o train.csv"):
        assert "overwrite the input" in run(words, 1)
    with pytest.raises(ValueError, match="overwrite the input"):
        net.save("features.csv")


def test_vectors_and_recommendations(run):
    run("train edges.csv --features features.csv --model graphsage -o m --epochs 2 --dim 4")
    run("embed m -o vectors.emb")
    assert netemb.load("vectors.emb").vectors.shape == (400, 4)
    known, held = tastes()
    write_edges("known.csv", known), write_edges("held.csv", held)
    run("train known.csv --model pinsage -o m --seed 0 --dim 16 --epochs 20 --lr 0.01")
    rows = [line.split("\t") for line in run("recommend m 3 -k 2").splitlines()[1:]]
    assert [(user, int(item) % 4) for user, item, _ in rows] == [("3", 3)] * 2
    assert float(run("score m held.csv -k 8")) > 0.85


def test_graphs_of_a_tu_folder(run, tmp_path):
    (tmp_path / "T").mkdir()
    for part, text in (("A", "1,2 2,3 3,1 4,5 5,6"), ("graph_indicator", "1 1 1 2 2 2")):
        (tmp_path / f"T/T_{part}.txt").write_text(text.replace(" ", "\n"))
    (tmp_path / "T/T_graph_labels.txt").write_text("7\n8\n")
    run(f"train T -o m --lr 0.02 {QUICK}")
    assert run("predict m --edges T") == "graph\tlabel\n1\t7\n2\t8\n"
    assert run("score m --edges T") == "1.0000\n"
    assert "overwrite the input" in run("train T -o T/T_A.txt", 1)


@pytest.mark.parametrize(
    "text",
    [
        "a,0.5,1\nb c,0,-2\n",
        '\ufeffnode,height,age\r\n"a",.5,1\r\n\r\n"b c",0,-2e0\r\n',
        ",0,1\na,0.5,1\nb c,0,-2\n",
        "id;x;y\na;0,5;1\nb c;0;-2\n",
        "# measured\na\t0.5\t1\nb c\t0\t-2",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "f.csv.gz").write_bytes(gzip.compress(text.encode()))
    table = read_features(tmp_path / "f.csv.gz")
    assert table.index.ids == ["a", "b c"] and table.matrix.tolist() == [[0.5, 1], [0, -2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2\nb,1\n", ":2: this line has 1 features, not 2"),
        ("a,1,2\nb,1,red\n", ":2: column 3 holds 'red'"),
        ("a,1,2\nb,,2\n", ":2: column 2 holds ''"),
        ("a,1,2\nb,1e99,2\n", ":2: .*not a finite number"),
        ("a,1,2\nb,1,2\na,3,4\n", ":3: the node 'a' has a second row"),
        ("a;1,234\nb;1\n", ":1: .*decimals or thousands"),
        ("", "empty"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(text, message, tmp_path):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_features(tmp_path / "f.csv")


def test_matrices_and_vectors_in_files(tmp_path):
    save_npz(tmp_path / "f.npz", csr_array(FEATURES))
    (tmp_path / "nodes.txt").write_text("".join(f"{node}\r\n" for node in IDS))
    for name in ("v.npy", "v.emb", "v.csv"):
        netemb.Embedding(IDS, FEATURES).export(tmp_path / name)
    sources = [tmp_path / name for name in ("v.npy", "v.emb", "v.csv")]
    for source in (*sources, (tmp_path / "nodes.txt", tmp_path / "f.npz")):
        table = read_features(source)
        assert table.index.ids == list(map(str, IDS)) and np.array_equal(table.matrix, FEATURES)
    with pytest.raises(ValueError, match="whose rows"):
        read_features(tmp_path / "f.npz")

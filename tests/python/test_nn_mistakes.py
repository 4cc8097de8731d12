"""Inputs that would give a network the wrong features, labels or edges without a word."""

import numpy as np
import pandas as pd
import pytest
from commands import SCRIPTS, cli
from netemb import nn
from planted import GROUPS, planted, write_edges

EDGES = planted(80)
LABELS = {node: node % GROUPS for node in range(80)}
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
FRAME = FRAME.rename_axis("id")


def train(edges=EDGES, features=FRAME, labels=LABELS, **options):
    return nn.train(edges, features, labels, epochs=2, seed=0, **options)


def test_row_numbers_are_not_taken_for_ids(tmp_path):
    FRAME[::-1].reset_index().to_csv(tmp_path / "f.csv")
    with pytest.raises(ValueError, match="first feature holds the nodes' ids"):
        train(write_edges(tmp_path / "e.csv", EDGES), tmp_path / "f.csv")


def test_numbered_columns_beside_any_name_for_the_ids_are_a_header(tmp_path):
    pd.DataFrame(FRAME.to_numpy()).to_csv(tmp_path / "f.csv", index_label="paper")
    labels = {str(node): label for node, label in LABELS.items()}
    assert len(train(write_edges(tmp_path / "e.csv", EDGES), tmp_path / "f.csv", labels).ids) == 80


def test_labels_in_doubt():
    with pytest.warns(UserWarning, match="feature 4 seems to repeat the labels"):
        train(features=FRAME.assign(label=list(LABELS.values())))
    with pytest.raises(ValueError, match="one-hot"):
        train(labels={node: np.eye(GROUPS, dtype=int)[label] for node, label in LABELS.items()})
    with pytest.raises(ValueError, match="does not name nodes"):
        train(features=FRAME[::-1], labels=pd.Series(list(LABELS.values())))


def test_another_graph_is_read_as_the_first_was(tmp_path):
    weighted = [(a, b, 1 + a % 5) for a, b in EDGES.tolist()]
    train(weighted, weighted=False).save(tmp_path / "m.netemb")
    net = nn.load(tmp_path / "m.netemb")
    assert np.array_equal(net.on(weighted).predict_proba(), net.predict_proba())
    with pytest.raises(ValueError, match="in that order"):
        net.on(weighted, FRAME[list("cab")])
    with pytest.raises(ValueError, match="only as text"):
        net.on(weighted, {"3": [9, 9, 9]})


def test_held_out_pairs_are_read_as_the_edges_were():
    pairs = pd.DataFrame(np.unique(planted(80, 20), axis=0), columns=["item", "user"])
    held, rest = pairs[::10], pairs.drop(pairs.index[::10])
    net = nn.train(rest, model="pinsage", source_column="user", target_column="item", epochs=1)
    assert net.score(held) == net.score(held[["user", "item"]].to_numpy())
    with pytest.raises(ValueError, match="hold them out"):
        net.score(rest)


def test_vectors_do_not_replace_an_input(tmp_path):
    FRAME.to_csv(tmp_path / "f.csv")
    labels = {str(node): label for node, label in LABELS.items()}
    net = train(write_edges(tmp_path / "e.csv", EDGES), tmp_path / "f.csv", labels)
    with pytest.raises(ValueError, match="overwrite"):
        net.embed().export(tmp_path / "f.csv")


@pytest.mark.slow
def test_the_command_line_on_a_model_of_integers(tmp_path):
    def netemb(*words):
        return cli("nn", *words, program=SCRIPTS / "netemb", cwd=tmp_path).stdout

    net = train()
    net.save(tmp_path / "m.netemb")
    write_edges(tmp_path / "l.csv", list(LABELS.items()))
    assert netemb("score", "m.netemb", "l.csv") == f"{net.score(LABELS):.4f}\n"
    assert len(netemb("predict", "m.netemb", "--probabilities", 3, 4).splitlines()) == 3

"""netemb_cli kg, against the Python package."""

import signal
import subprocess

import netemb
import numpy as np
import pytest
from commands import CLI, cli, flags
from netemb import kg
from relations import random_triples, write_triples

OPTIONS = {"model": "transr", "dim": 12, "relation_dim": 5, "epochs": 3, "seed": 4}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kg")
    write_triples(folder / "train", [("=1+1", "r0", "e1"), *random_triples(600, 50, 3)])
    write_triples(folder / "valid", random_triples(40, 50, 3, seed=1))
    write_triples(folder / "test", [*random_triples(40, 50, 3, seed=2), ("new", "r0", "e1")])
    write_triples(folder / "more", random_triples(900, 50, 3, seed=3))
    cli("kg", "train", "train", "--valid", "valid", "-o", "m", *flags(OPTIONS), cwd=folder)
    return folder


def rows(*words, **how):
    return [line.split("\t") for line in cli("kg", *words, **how).stdout.splitlines()]


def test_train_writes_the_same_file_as_python(folder):
    kg.train(folder / "train", valid=folder / "valid", **OPTIONS).save(folder / "python")
    assert (folder / "m").read_bytes() == (folder / "python").read_bytes()


def test_evaluate(folder):
    table = rows("evaluate", "m", "test", cwd=folder)
    words = ["train", "train", "--valid=valid", "--test=test", *flags(OPTIONS)]
    assert rows(*words, cwd=folder) == table
    assert [row[0] for row in table] == ["side", "both", "heads", "tails"]
    for known in ([], [folder / "more"]):
        found = kg.load(folder / "m").evaluate(folder / "test", *known)
        both = dict(zip(*rows("evaluate", "m", "test", *known, cwd=folder)[:2], strict=True))
        assert (both["mrr"], both["hits@10"]) == (f"{found.mrr:.4f}", f"{found.hits_at_10:.4f}")
        assert (both["triples"], both["unseen"]) == ("41", "1")


def test_predict(folder):
    model = kg.load(folder / "m")
    tails = [["e3", "r1", t, f"{s:.4f}"] for t, s in model.predict_tails("e3", "r1", 4)]
    heads = [[h, "r2", "e5", f"{s:.4f}"] for h, s in model.predict_heads("r2", "e5", 4)]
    assert rows("predict", "m", "--head=e3", "--relation=r1", "-k4", cwd=folder) == tails
    queries = "e3,r1,?\n?,r2,e5\n"
    assert rows("predict", "m", "--queries=-", "-k4", input=queries, cwd=folder) == tails + heads
    everyone = rows(
        "predict", "m", "--tail=e1", "--relation=r0", "--no-filtered", "-k99", cwd=folder
    )
    assert len(everyone) == 51
    assert "'=1+1" in [row[0] for row in everyone]  # stays text in a spreadsheet


def test_export_and_info(folder):
    model = kg.load(folder / "m")
    for words, ids, vectors in [
        ([], model.entities, model.entity_vectors),
        (["--relations"], model.relations, model.relation_vectors),
    ]:
        cli("kg", "export", "m", "-o", "v.emb", *words, cwd=folder)
        exported = netemb.load(folder / "v.emb")
        assert exported.ids == ids
        assert np.array_equal(exported.vectors, vectors)
    assert rows("info", "train", cwd=folder) == [["601 triples, 51 entities, 3 relations"]]
    assert rows("info", "m", cwd=folder)[1][0].startswith("model=transr dim=12 relation_dim=5")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train train", "say where to write the model"),
        ("train train -o no/m", "No such file"),
        ("train train --valid valid -o valid", "input"),
        ("train train -o m.csv", "kg export then makes .csv"),
        ("train train -o x --relation-dim 4", "applies to transr"),
        ("train train -o x --margin 4", "set --loss 'margin'"),
        ("train train -o x --epochs 9999999 --test missing", "missing: No such file"),
        ("train train -o x --head-column who", "train:1: --head-column 'who' is not among"),
        ("evaluate train test", "not a netemb model"),
        ("predict m --head e1", "give --relation"),
        ("predict m --head nobody --relation r0", "no entity 'nobody'"),
        ("predict m --queries test", "query 1 must have ?"),
    ],
)
def test_errors_come_before_any_work(folder, words, message):
    done = cli("kg", *words.split(), cwd=folder, check=False)
    assert done.returncode != 0
    assert message in done.stderr
    assert not (folder / "x").exists()


def test_ctrl_c_leaves_no_file(folder):
    words = [CLI, "kg", "train", "train", "-o", "x", "--epochs=9999999"]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        assert "601 triples" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not (folder / "x").exists()

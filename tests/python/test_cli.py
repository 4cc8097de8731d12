"""netemb_cli, and the `netemb` script that shares its code."""

import gzip
import os
import pty
import subprocess

import netemb
import numpy as np
import pytest
from commands import CLI, SCRIPTS, cli
from netemb import _core
from planted import planted, write_edges


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_edges(tmp_path / "edges.csv", planted())
    return tmp_path


@pytest.mark.parametrize("program", [CLI, SCRIPTS / "netemb"])
def test_train_inspect_search_and_export(program):
    def run(line):
        return cli(*line.split(), program=program)

    notes = run("train edges.csv -o m.netemb --method node2vec --q 2 --num-walks 3 --dim=8").stderr
    assert "400 nodes" in notes
    assert "num_walks=3" in notes
    assert "\r" not in notes
    emb = netemb.load("m.netemb")
    assert run("info m.netemb").stdout.startswith("400 vectors of 8 numbers\nmethod=node2vec")
    rows = [line.split("\t") for line in run("similar m.netemb 7 -k 3").stdout.splitlines()]
    assert [row[1] for row in rows] == [node for node, _ in emb.most_similar("7", k=3)]
    run("export m.netemb -o m.bin")
    assert np.array_equal(netemb.load("m.bin").vectors, emb.vectors)


def test_pipes(folder):
    walks = cli("walk", "-", "--quiet", input=(folder / "edges.csv").read_text())
    assert walks.stderr == ""
    (folder / "walks.gz").write_bytes(gzip.compress(walks.stdout.encode()))
    assert cli("train", "--walks", "walks.gz", "--dim", 4, "-o", "-").stdout.startswith("400 4\n")


def test_help_lists_every_option():
    shown = cli("train", "--help").stdout
    for name, _ in _core.train_option_defaults() + _core.read_option_defaults():
        assert name.replace("_", "-") in shown
    assert cli("--version").stdout == f"netemb {netemb.__version__}\n"


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("learn", "unknown command 'learn'"),
        ("train edges.csv", "-o vectors.emb"),
        ("train -o m.emb", "either a graph or --walks"),
        ("train edges.csv extra -o m.emb", "unexpected argument 'extra'"),
        ("train edges.csv -o m.emb --dims 4", "unknown option '--dims'"),
        ("train edges.csv -o m.emb --dim", "--dim needs a value"),
        ("train edges.csv -o m.emb --dim 0", "dim must be"),
        ("train edges.csv -o m.emb --reg -1", "reg must be"),
        ("train missing.csv -o m.emb", "missing.csv: No such file"),
        ("train edges.csv -o nowhere/m.emb --epochs 1000000", "nowhere"),
        ("train edges.csv -o m.xyz --epochs 1000000", "names no format"),
        ("train edges.csv -o edges.csv", "overwrite the input"),
        ("train edges.csv -o m.emb --checkpoint m.emb", "checkpoint"),
        ("train spaced.csv -o m.emb --epochs 1000000", "'New York'"),
        ("train negative.csv -o m.emb", "negative.csv:2: "),
        ("train negative.csv -o m.emb", "--no-weighted"),
        ("walk edges.csv -o edges.csv", "overwrite the input"),
        ("similar edges.csv 1", "edges.csv"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(line, error, folder):
    (folder / "spaced.csv").write_text("New York,Oslo\nOslo,Rome\n")
    (folder / "negative.csv").write_text("a,b,1\nb,c,-2\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = cli(*line.split(), check=False, timeout=60)
    assert done.returncode in (1, 2)
    assert done.stderr.count("\n") == 1
    assert error in done.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_terminal_shows_rate_and_time_left():
    screen, terminal = pty.openpty()
    command = [CLI, "train", "edges.csv", "-o", "m.emb", "--epochs", "1000000"]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown.partition(b"training")[2]:
            shown += os.read(screen, 1000)
        process.terminate()
    os.close(screen)
    assert b"pairs/s" in shown

"""netemb_cli graphs, and netemb classify-graphs."""

import argparse

import netemb
import networkx as nx
import numpy as np
import pytest
from commands import cli, flags
from netemb import graphs
from netemb._commands import classify_graphs


@pytest.fixture
def edges(tmp_path):
    rows = ["graph,source,target,graph_label"]
    for i in range(16):
        graph = (nx.cycle_graph if i % 2 else nx.star_graph)(4 + i)
        rows += [f"g {i},{u},{v},{i % 2}" for u, v in graph.edges]
    (tmp_path / "graphs.csv").write_text("\n".join(rows))
    return tmp_path / "graphs.csv"


@pytest.fixture
def karate(tmp_path):
    nx.write_edgelist(nx.karate_club_graph(), tmp_path / "karate.txt", data=False)
    return tmp_path / "karate.txt"


@pytest.mark.parametrize(
    "options",
    [
        {"method": "wl", "rounds": 2, "dim": 64},
        {"method": "anonymous_walks", "exact": False, "seed": 1},
        {"method": "learned_walks", "walk_length": 5, "seed": 1},
        {"method": "sum", "seed": 1},
        {"method": "virtual_node", "seed": 1},
    ],
)
def test_embed_and_apply_equal_python(edges, tmp_path, options):
    first, second, model = (tmp_path / name for name in ("1.npy", "2.netemb", "model"))
    done = cli("graphs", "embed", edges, "-o", first, "--save-model", model, *flags(options))
    assert "16 graphs, 192 nodes, 184 edges, 2 graph labels" in done.stderr
    cli("graphs", "apply", model, edges, "-o", second)
    expected = graphs.embed(edges, **options).tolist()
    assert np.load(first).tolist() == netemb.load(second).vectors.tolist() == expected
    assert netemb.load(second).ids[:2] == ["g 0", "g 1"]
    assert graphs.load(model).embed(edges).tolist() == expected
    assert options["method"] in cli("graphs", "info", model).stdout


def test_refusals_lose_nothing(edges, tmp_path):
    def refusal(*words):
        done = cli("graphs", *words, check=False)
        assert done.returncode != 0
        return done.stderr

    folder = tmp_path / "tu"
    folder.mkdir()
    (folder / "S_A.txt").write_text("1, 2\n")
    (folder / "S_graph_indicator.txt").write_text("1\n1\n")
    before = edges.read_text()
    out = tmp_path / "out.csv"
    assert "overwrite the input" in refusal("embed", edges, "-o", edges)
    assert "overwrite the input" in refusal("embed", edges, "-o", out, "--save-model", edges)
    assert "overwrite the input" in refusal("embed", folder, "-o", folder / "S_A.txt")
    assert "different files" in refusal("embed", edges, "-o", out, "--save-model", out)
    assert "cannot hold the id 'g 0'" in refusal("embed", edges, "-o", tmp_path / "out.emb")
    assert "--walk-length does not apply" in refusal("embed", edges, "-o", out, "--walk-length=3")
    assert "--graph-column" in refusal("info", edges, "--no-header")
    with pytest.raises(ValueError, match="overwrite the input"):
        graphs.fit(folder).save(folder / "S_graph_indicator.txt")
    assert edges.read_text() == before
    assert not out.exists()
    assert cli("graphs", "info", folder).stdout == "1 graph, 2 nodes, 1 edge\n"


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        ("# two sets\n0 1 2\n\n33\t32\n", [], ["0", "1"]),
        ("set,node\na,0\nb,33\na,1\na,2\nb,32\n", [], ["a", "b"]),
        ("\ufeffNode;Club\r\n0;7\r\n1;7\r\n2;7\r\n33;9\r\n32;9\r\n", [], ["7", "9"]),
        ("role,set,node\nx,a,0\nx,b,33\ny,a,1\ny,a,2\nx,b,32\n", [], ["a", "b"]),
        ("0,7\n1,7\n2,7\n33,9\n32,9\n", ["--sets-format=node,set"], ["7", "9"]),
    ],
)
def test_subgraphs(karate, tmp_path, text, words, names):
    sets, out, nodes = tmp_path / "sets.txt", tmp_path / "out.netemb", tmp_path / "nodes.netemb"
    sets.write_text(text)
    members = [["0", "1", "2"], ["32", "33"]]
    for method in ("virtual_node", "sum"):
        options = {"method": method, "node_method": "line", "dim": 8, "seed": 2}
        cli("graphs", "subgraphs", karate, sets, "-o", out, *words, *flags(options))
        expected = graphs.embed_subgraphs(karate, members, **options).tolist()
        assert (netemb.load(out).ids, netemb.load(out).vectors.tolist()) == (names, expected)
    netemb.train(karate, "line", dim=8, seed=2).save(nodes)
    cli("graphs", "subgraphs", "--vectors", nodes, sets, "-o", out, "--method=sum", *words)
    assert netemb.load(out).vectors.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2\n3 99\n", "sets.txt:2: there is no node '99'"),
        ("zero 1 2\n3 4 5\n", "sets.txt:1: there is no node 'zero'"),
        ("0,1\n0,2\n", "--sets-format"),
        ("set,node\na,0\nb\n", "sets.txt:3: a row must hold a set and a node"),
        ("\n", "the file is empty"),
    ],
)
def test_faulty_sets(karate, tmp_path, text, message):
    (tmp_path / "sets.txt").write_text(text)
    done = cli("graphs", "subgraphs", karate, tmp_path / "sets.txt", "-o", "-", check=False)
    assert message in done.stderr
    assert (done.returncode, done.stdout) == (1, "")


def test_classify(edges, capsys):
    parser = argparse.ArgumentParser()
    classify_graphs.configure(parser)
    words = [str(edges), "--method", "wl", "--rounds", "1", "2", "--folds=2", "--inner-folds=2"]
    arguments = parser.parse_args(words)
    arguments.run(arguments)
    lines = capsys.readouterr().out.splitlines()
    expected = graphs.classify(edges, rounds=[1, 2], folds=2, inner_folds=2)
    assert lines[0].startswith(f"fold 0: {expected.scores[0]:.3f} method=wl rounds=")
    assert lines[2:] == [repr(expected)]

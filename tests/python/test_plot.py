"""Maps and curves, and the history that the curves draw."""

import html
import os
import pickle
import re
import shutil
import subprocess

import netemb
import networkx as nx
import numpy as np
import pytest
from commands import SCRIPTS, cli
from netemb import plot
from planted import GROUPS, planted, write_edges
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

PNG = b"\x89PNG"
MARKUP = "</script><img src=x>$\\frac{$"


@pytest.fixture(scope="module")
def emb():
    return netemb.train(planted(), dim=16, seed=0)


def test_a_map_keeps_groups_together_on_any_threads(emb):
    points = plot.layout(emb.vectors, threads=1)
    groups = np.array(emb.ids) % GROUPS
    assert cross_val_score(KNeighborsClassifier(), points, groups).mean() > 0.95
    assert np.array_equal(plot.layout(emb.vectors, threads=2), points)


@pytest.mark.parametrize("vectors", [[[1]], [[1], [2]], np.ones((30, 3)), np.eye(3) * 1e30])
def test_odd_vectors_get_finite_places(vectors):
    picture = plot.map(netemb.Embedding(range(len(vectors)), vectors))
    assert np.isfinite(picture.points).all() and "NaN" not in picture.page()


def test_what_is_left_out_is_said(emb):
    bigger = netemb.Embedding([*emb.ids, 900], np.vstack([emb.vectors, np.zeros(16)]))
    picture = plot.map(bigger, labels={node: node % 40 for node in range(300)}, max_nodes=350)
    assert picture.caption == "350 of 400 nodes, chosen at random; 1 with a zero vector left out"
    assert [name for name, _ in picture.legend[-2:]] == ["other", "no label"]
    for node, label in zip(map(int, picture.ids), picture.labels, strict=True):
        assert label == (str(node % 40) if node < 300 else "")


def marked_up_map():
    emb = netemb.Embedding([MARKUP, "Ada", "adam", "bob"], np.eye(4))
    return plot.map(emb, labels={MARKUP: MARKUP, "Ada": "_first", "adam": "_first"})


def test_ids_and_labels_stay_text(tmp_path):
    picture = marked_up_map()
    assert "<img" not in picture.page() and not re.search('https?:|src="', picture.page())
    assert "_first" in [text.get_text() for text in picture.figure().legends[0].get_texts()]
    picture.save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(PNG)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_search_and_hover_in_a_browser(tmp_path):
    user = """<script>
      $("#search").value = "ADA"; $("#search").dispatchEvent(new Event("input"));
      const { scale, left, top: up } = projection();
      canvas.onpointermove({ offsetX: left + x[0] * scale, offsetY: up - y[0] * scale });
    </script>"""
    (tmp_path / "map.html").write_text(marked_up_map().page() + user)
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "map.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert ">2 found<" in page
    assert html.unescape(re.search('id="tip"[^>]*>([^<]*)', page)[1]) == f"{MARKUP}\n{MARKUP}"


@pytest.mark.parametrize("method", [{}, {"method": "line"}, {"method": "line", "order": "both"}])
def test_the_history_by_degree_adds_up_and_changes_nothing(method, tmp_path):
    graph = nx.barabasi_albert_graph(500, 3, seed=0)
    options = {"dim": 8, "epochs": 4, "seed": 0, **method}
    emb = netemb.train(graph, by_degree=True, **options)
    assert np.array_equal(emb.vectors, netemb.train(graph, **options).vectors)
    degrees, last = np.array([degree for _, degree in graph.degree]), emb.history[-1]
    groups = last["by_degree"]
    sizes = [((degrees >= g["min_degree"]) & (degrees <= g["max_degree"])).sum() for g in groups]
    assert sum(sizes) == 500 and len(sizes) >= 4
    norms, losses = ([group[key] for group in groups] for key in ("mean_norm", "loss"))
    assert np.average(norms, weights=sizes) == pytest.approx(last["mean_norm"], rel=1e-4)
    assert min(losses) * 0.9 < last["loss"] < max(losses) * 1.1
    emb.save(tmp_path / "m.netemb")
    assert netemb.load(tmp_path / "m.netemb").history == emb.history
    assert pickle.loads(pickle.dumps(emb)).history == emb.history
    assert [len(axes.lines) for axes in plot.history(emb).axes] == [len(groups) + 1] * 2


@pytest.mark.slow
def test_the_command_line(tmp_path):
    def draw(*words, **how):
        return cli("plot", *words, program=SCRIPTS / "netemb", cwd=tmp_path, **how)

    edges = write_edges(tmp_path / "edges.csv", planted())
    write_edges(tmp_path / "labels.csv", [(node, node % GROUPS) for node in range(400)])
    cli("train", edges, "-o", tmp_path / "m.netemb", "--by-degree", "--epochs", 3)
    draw("map", "m.netemb", "--labels", "labels.csv", "-o", "map.html", "-o", "map.png")
    draw("history", "m.netemb", "-o", "curves.png")
    assert all((tmp_path / name).read_bytes()[:4] == PNG for name in ("map.png", "curves.png"))
    assert "400 nodes" in (tmp_path / "map.html").read_text()
    assert "ending must be" in draw("map", "m.netemb", "-o", "map.gif", check=False).stderr

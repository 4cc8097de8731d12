"""netemb.walks, walk files, and training on supplied sequences."""

import gzip
from collections import Counter
from itertools import pairwise

import netemb
import numpy as np
import pytest
from commands import cli
from planted import planted, purity, write_edges


def test_walks_are_repeatable_lists_of_ids():
    walks = netemb.walks(planted(), num_walks=3, walk_length=7)
    listed = list(walks)
    assert len(walks) == len(listed) == 1200
    assert list(walks) == listed
    assert {len(walk) for walk in listed} == {7}
    assert Counter(walk[0] for walk in listed) == dict.fromkeys(range(400), 3)


def test_a_walk_ends_at_a_sink():
    walks = netemb.walks([(0, 1), (5, 6)], num_walks=1, walk_length=10, directed=True)
    assert sorted(walks) == [[0, 1], [1], [5, 6], [6]]


def test_node2vec_probabilities():
    walks = netemb.walks(
        [tuple(e) for e in ("tv", "vx", "vy", "tx")],
        num_walks=20_000,
        walk_length=3,
        p=0.5,
        q=2,
        seed=0,
    )
    counts = Counter(walk[2] for walk in walks if walk[:2] == ["t", "v"])
    shares = [counts[node] / counts.total() for node in "txy"]
    assert shares == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.015)


def test_a_large_star_needs_no_table_per_edge():
    star = np.column_stack([np.zeros(100_000, int), np.arange(1, 100_001)])
    emb = netemb.train(star, "node2vec", q=2, dim=8, num_walks=1, walk_length=6)
    assert np.isfinite(emb.vectors).all()


def test_saved_walks_keep_odd_ids(tmp_path):
    ids = ["New York", 'say "hi"', "a,b", "x;y", "tab\there", "#tag", "Zürich", " padded "]
    walks = netemb.walks(pairwise(ids), seed=0)
    walks.save(tmp_path / "walks.txt")
    saved = netemb.train(walks=tmp_path / "walks.txt", dim=4, seed=0)
    direct = netemb.train(walks=list(walks), dim=4, seed=0)
    assert saved.ids == direct.ids
    assert np.array_equal(saved.vectors, direct.vectors)
    with pytest.raises(ValueError, match="line break"):
        netemb.walks([("a\nb", "c")]).save(tmp_path / "walks.txt")


def test_the_command_writes_the_same_walks(tmp_path):
    path = write_edges(tmp_path / "edges.csv", planted())
    written = cli("walk", path, "--seed=3", "--q=2", "--threads=3").stdout
    assert [line.split() for line in written.splitlines()] == list(netemb.walks(path, seed=3, q=2))


@pytest.mark.parametrize("form", [lambda walks: walks, iter, lambda walks: np.array(list(walks))])
def test_training_on_supplied_walks(form):
    emb = netemb.train(walks=form(netemb.walks(planted(), seed=0)), epochs=2, dim=16, seed=0)
    assert purity(emb) > 0.93
    assert len(emb.history) == 2


def test_sequences_of_any_length():
    emb = netemb.train(walks=[[], ["alone"], [1, 2, 3] * 50_000], dim=4)
    assert emb.ids == ["alone", 1, 2, 3]
    assert list(emb.vectors.any(axis=1)) == [False, True, True, True]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfa  b c \r\n\r\nc a\r\n",
        b"a,b,c\nc,a,\n",
        b"a, b, c\nc, a",
        b'"a";"b";"c"\nc;a',
        b"a\tb\tc\nc\ta",
        b"a\na b c\nc a",
        b"# my walks, today\na b c\n%\nc a",
        b"sep=;\na;b;c\nc;a",
        gzip.compress(b"a b c\nc a\n"),
    ],
)
def test_walk_files_as_people_save_them(content, tmp_path):
    (tmp_path / "walks").write_bytes(content)
    emb = netemb.train(walks=tmp_path / "walks", dim=2, epochs=1, seed=0)
    clean = netemb.train(walks=[["a", "b", "c"], ["c", "a"]], dim=2, epochs=1, seed=0)
    assert emb.ids == clean.ids
    assert np.array_equal(emb.vectors, clean.vectors)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("", "walks:1: no line has a walk"),
        ("a,b\nc,,d", "walks:2: an id is empty"),
        ("['a', 'b']", "walks:1: this is a printed list"),
        ("step0,step1\na,b", "walks:1: .*header=True"),
        ("\nfirst then\n1 2", "walks:2: .*header=True"),
        ("New York,Oslo", "walks:1: .*set delimiter"),
    ],
)
def test_bad_walk_files(content, error, tmp_path):
    (tmp_path / "walks").write_text(content)
    with pytest.raises(ValueError, match=error):
        netemb.train(walks=tmp_path / "walks")


def test_layout_options_for_walks(tmp_path):
    (tmp_path / "walks").write_text("Title\n0|1\n#a|New York\nb|c")
    layout = {"skip_lines": 1, "header": True, "delimiter": "|", "dim": 2, "epochs": 1}
    assert netemb.train(walks=tmp_path / "walks", **layout).ids == ["#a", "New York", "b", "c"]
    assert netemb.train(walks=tmp_path / "walks", comments=True, **layout).ids == ["b", "c"]


def test_what_supplied_walks_cannot_do():
    for options in ({"smooth": 1}, {"init": "spectral"}, {"num_walks": 2}, {"directed": True}):
        with pytest.raises(ValueError, match=next(iter(options))):
            netemb.train(walks=[[1, 2]], **options)
    with pytest.raises(TypeError, match="walks="):
        netemb.train(netemb.walks([(1, 2)], walk_length=3))
    with pytest.raises(TypeError, match="walk 0 must be a list"):
        netemb.train(walks=["a b c"])

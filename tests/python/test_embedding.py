"""The Embedding object: looking up nodes, neighbours, and pickling."""

import copy
import gc
import pickle

import netemb
import numpy as np
import pytest
from netemb import Embedding


def numbered(ids, dim=3, **options):
    return Embedding(ids, np.arange(len(ids) * dim).reshape(-1, dim), **options)


def two_sided():
    return numbered([(0, "4"), (1, "4"), (1, "7")], bipartite=True)


@pytest.mark.parametrize("dim", [1, 3, 16, 100])
def test_vectors_are_one_contiguous_float32_array_that_outlives_the_object(dim):
    emb = numbered("abcde", dim)
    vectors = emb.vectors
    assert (emb.dim, len(emb), list(emb)) == (dim, 5, list("abcde"))
    assert vectors is emb.vectors
    del emb
    gc.collect()
    assert vectors.dtype == np.float32 and vectors.flags.c_contiguous
    assert vectors.ravel().tolist() == list(range(5 * dim))


def test_a_key_is_a_node_and_never_a_row():
    emb = numbered([5, 2, 9])
    assert emb[2].tolist() == emb[np.int64(2)].tolist() == [3, 4, 5]
    assert 2 in emb and 0 not in emb and "2" not in emb
    for absent in (0, -1, (5, 2), None):
        with pytest.raises(KeyError):
            emb[absent]


def test_a_list_of_nodes_gives_a_matrix():
    emb = numbered([5, 2, 9])
    for nodes in ([9, 5], np.array([9, 5]), range(9, 4, -4), {9: 0, 5: 0}.keys()):
        assert emb[nodes].tolist() == [[6, 7, 8], [0, 1, 2]]
    assert emb[[]].shape == (0, 3)
    with pytest.raises(KeyError):
        emb[[9, 0]]


def test_a_tuple_is_one_node():
    assert numbered([0, 1, (0, 1)])[0, 1].tolist() == [6, 7, 8]


def test_text_and_integer_ids_are_not_confused():
    with pytest.raises(KeyError, match="only as text; use '1'"):
        numbered(["1", "2"])[1]
    with pytest.raises(KeyError, match="only as text; use 1"):
        numbered([1, 2])["1"]
    with pytest.raises(KeyError, match=r"only as text; use \(1, '7'\)"):
        two_sided()[1, 7]


def test_a_bare_id_works_when_only_one_side_has_it():
    emb = two_sided()
    assert emb[1, "4"].tolist() == [3, 4, 5]
    assert emb["7"].tolist() == [6, 7, 8]
    assert "7" in emb and (0, "7") not in emb
    with pytest.raises(KeyError, match="both sides"):
        emb["4"]


def test_changing_what_a_lookup_returns_leaves_the_model_alone():
    emb = numbered(["b", "a"])
    emb["a"][:] = 0
    emb.ids.sort()
    assert emb["a"].tolist() == [3, 4, 5]


def test_changed_vectors_are_searched_and_saved(tmp_path):
    emb = Embedding("abc", [[1, 0], [1, 1], [0, 1]])
    emb.vectors[2] = [1, 0]
    emb.vectors *= 2
    assert emb.most_similar("a", 1) == [("c", 1.0)]
    emb.save(tmp_path / "m")
    assert netemb.load(tmp_path / "m").vectors.tolist() == [[2, 0], [2, 2], [2, 0]]
    with pytest.raises(ValueError, match="shape"):
        emb.vectors = [1, 2]


@pytest.mark.parametrize(
    ("ids", "vectors", "cause"),
    [
        (["a", "a"], [[1], [2]], "'a' appears twice"),
        (["a", "b"], [[1]], "one row for each of the 2 ids"),
        (["a", "b"], [1, 2], "matrix"),
        (["a"], [[]], "non-empty"),
        ([], np.zeros((0, 3)), "non-empty"),
        (["a"], [[1, np.nan]], r"vectors\[0, 1\] is not a finite"),
        (["a"], [[1e300]], "not a finite"),
    ],
)
def test_the_constructor_refuses(ids, vectors, cause):
    with pytest.raises(ValueError, match=cause):
        Embedding(ids, vectors)


def test_most_similar_agrees_with_numpy():
    vectors = np.random.default_rng(0).normal(size=(300, 20))
    emb = Embedding([f"n{row}" for row in range(300)], vectors)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    answers = emb.most_similar(emb.ids, k=4, threads=2)
    for answer, cosines in zip(answers, units @ units.T, strict=True):
        best = np.argsort(-cosines)[1:5]
        assert [node for node, _ in answer] == [f"n{row}" for row in best]
        assert [score for _, score in answer] == pytest.approx(cosines[best], abs=1e-6)
    assert emb.most_similar("n7", k=4) == answers[7]
    assert len(emb.most_similar("n7")) == 10


def test_most_similar_at_the_limits():
    emb = Embedding("abc", [[1, 0], [0, 0], [2, 0]])
    assert emb.most_similar("a", k=10**30) == [("c", 1.0), ("b", 0.0)]
    assert emb.most_similar("a", k=0) == emb.most_similar([]) == []
    assert numbered("a").most_similar("a") == []
    with pytest.raises(ValueError, match="k must"):
        emb.most_similar("a", k=-1)
    with pytest.raises(ValueError, match="threads must"):
        emb.most_similar("a", threads=0)
    with pytest.raises(KeyError):
        emb.most_similar("z")


def test_copies_keep_everything(tmp_path):
    ids = two_sided()._native.ids
    native = netemb._core.Embedding(ids, np.eye(3), b'{"method": "line"}', [(0.5, 2.0, [])], [])
    emb = Embedding._from_native(native)
    emb.save(tmp_path / "m")
    for twin in pickle.loads(pickle.dumps(emb)), copy.deepcopy(emb), netemb.load(tmp_path / "m"):
        assert twin.ids == [(0, "4"), (1, "4"), (1, "7")]
        assert twin["7"].tolist() == [0, 0, 1]
        assert twin.options == {"method": "line"}
        assert twin.history == [{"loss": 0.5, "mean_norm": 2.0}]
        assert repr(twin) == "<netemb.Embedding of 3 nodes, dim=3, method='line'>"

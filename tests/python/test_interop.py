"""scikit-learn, pandas, gensim and pickle."""

import pickle
import subprocess
import sys

import netemb
import numpy as np
import pandas as pd
import pytest
from netemb.sklearn import NodeVectors
from planted import GROUPS, planted
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

NODES = np.arange(400)


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(
        NodeVectors(netemb.read_graph(planted()), seed=0), LogisticRegression()
    )
    search = GridSearchCV(pipeline, {"nodevectors__dim": [1, 16]}, cv=2).fit(NODES, NODES % GROUPS)
    assert search.best_params_ == {"nodevectors__dim": 16} and search.best_score_ > 0.9
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert np.array_equal(restored.predict(NODES[:, None]), search.predict(NODES.tolist()))


def test_it_keeps_to_the_conventions():
    step = NodeVectors(planted(), "line", dim=4, seed=0)
    assert clone(step).get_params()["dim"] == 4 and "dim=4" in repr(step)
    with pytest.raises(NotFittedError):
        step.transform([1])
    with pytest.raises(ValueError, match="dimension"):
        NodeVectors(planted(), dimension=4)
    columns = make_column_transformer((step, ["node"]), remainder="passthrough")
    frame = pd.DataFrame({"node": [3, 1], "age": [30, 40]}, index=["x", "y"])
    result = columns.set_output(transform="pandas").fit_transform(frame)
    assert result.shape == (2, 5) and list(result.index) == ["x", "y"]
    assert np.array_equal(result.iloc[:, :4], step.fit().embedding_[[3, 1]])


def test_conversions_are_copies_that_keep_the_ids():
    emb = netemb.Embedding([(0, 1), 7, "x"], np.eye(3) + 1)
    frame, keyed = emb.to_pandas(), emb.to_gensim()
    assert list(frame.index) == emb.ids and keyed.index_to_key == ["(0, 1)", "7", "x"]
    assert keyed.most_similar("x")[0][1] == pytest.approx(emb.most_similar("x")[0][1])
    frame.iloc[0, 0] = keyed.vectors[0, 0] = 0
    assert emb.vectors[0, 0] == 2
    two_sided = netemb.Embedding([(0, 1), (1, 1)], np.eye(2), bipartite=True)
    assert list(two_sided.to_pandas().loc[1].index) == [1]


@pytest.mark.parametrize("how", [{}, {"directed": True}, {"bipartite": True}])
def test_a_graph_survives_pickling(how):
    graph = netemb.read_graph([(1, 2, 0.5), (2, 1, 2), (3, 3, 1), (4, 1, 0)], **how)
    copy = pickle.loads(pickle.dumps(graph))
    assert (copy.ids, copy.directed) == (graph.ids, graph.directed)
    assert np.array_equal(copy.to_scipy().toarray(), graph.to_scipy().toarray())


def test_importing_netemb_brings_no_heavy_library():
    heavy = {"scipy", "sklearn", "torch", "pandas", "matplotlib", "tqdm"}
    program = f"import sys, netemb; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    with pytest.raises(ImportError, match=r"pip install .*\[search\]"):
        netemb.SearchIndex(netemb.Embedding([1], [[1]]))

"""The paper: its graphs, from a folder or a stand-in for their publishers, and its experiment."""

import functools
import http.server
import io
import tarfile
import threading
from pathlib import Path

import nbformat
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from commands import SCRIPTS, cli
from jupyter_client import KernelManager
from nbclient import NotebookClient
from netemb import datasets, paper
from planted import GROUPS, planted, write_edges

LINQS = {
    "x/README": "about",
    "x/._x.cites": "\0\5 junk",
    "x/x.cites": "1\t2\n2\t1\n2\t3\n",
    "x/x.content": "1\t0\t1\tred\n2\t1\t0\tblue\n3\t1\t1\tred\n",
}
PUBMED = {
    "P/data/P.DIRECTED.cites.tab": "DIRECTED\tcites\nNO_FEATURES\n"
    "7\tpaper:1\t|\tpaper:2\n8\tpaper:2\t|\tpaper:3\n",
    "P/data/P.NODE.paper.tab": "NODE\tpaper\ncat=red,blue:label\tnumeric:w-rat:0.0\n"
    "1\tlabel=red\tw-rat=0.1\n2\tlabel=blue\tsummary=\n3\tlabel=red\n",
}


def publish(folder, name):
    path = folder / datasets.URLS[name].rpartition("/")[2]
    if path.suffix == ".mat":
        network = scipy.sparse.csc_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
        group = scipy.sparse.csc_array([[1.0, 1], [0, 1], [0, 0]])
        scipy.io.savemat(path, {"network": network, "group": group})
        return path
    with tarfile.open(path, "w:gz") as archive:
        for member, text in (PUBMED if name == "pubmed" else LINQS).items():
            entry = tarfile.TarInfo(member)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """A folder served on the loopback address, in place of every publisher."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name, url in datasets.URLS.items():
            local = f"http://127.0.0.1:{server.server_port}/{url.rpartition('/')[2]}"
            monkeypatch.setitem(datasets.URLS, name, local)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("NETEMB_DATA", raising=False)
        yield folder
        server.shutdown()


@pytest.mark.parametrize("name", datasets.NAMES)
def test_each_is_downloaded_once(site, name):
    published = publish(site, name)
    assert datasets.present() == []
    datasets.load(name.upper())
    published.unlink()
    dataset = datasets.load(name)
    assert datasets.present() == [name]
    assert (dataset.graph.num_edges, dataset.graph.weighted) == (2, False)
    if published.suffix == ".mat":
        assert (dataset.graph.ids, dataset.labels) == (list("012"), {"0": ["0", "1"], "1": ["1"]})
    else:
        assert dataset.labels == {"1": ["red"], "2": ["blue"], "3": ["red"]}


@pytest.mark.parametrize("name", ["cora", "flickr"])
def test_a_failed_download_leaves_nothing(site, name):
    with pytest.raises(OSError, match=r"404.*NETEMB_DATA"):
        datasets.load(name)
    published = publish(site, name)
    for content in (published.read_bytes()[:150], b"<html>This page has moved.</html>"):
        published.write_bytes(content)
        with pytest.raises(ValueError, match="did not give the data set"):
            datasets.load(name)
    assert list(datasets.cache_folder().iterdir()) == []
    with pytest.raises(FileNotFoundError):
        datasets.load(name, download=False)


@pytest.fixture
def data(tmp_path, monkeypatch):
    (tmp_path / "data/cora").mkdir(parents=True)
    write_edges(tmp_path / "data/cora/edges.csv", planted(120))
    write_edges(tmp_path / "data/cora/labels.csv", [(n, n % GROUPS) for n in range(120)])
    monkeypatch.setenv("NETEMB_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def test_the_folder_comes_first_and_is_never_changed(data):
    publish(data, "youtube")
    (data / "flickr.mat").write_text("damaged")
    assert datasets.present() == ["cora", "flickr", "youtube"]
    assert (
        len(datasets.load("cora").labels) == 120 and datasets.load("youtube").graph.num_nodes == 3
    )
    with pytest.raises(ValueError, match=r"flickr\.mat"):
        datasets.load("flickr")
    assert (data / "flickr.mat").exists()


def test_lambda_is_chosen_by_validation_and_not_by_the_test_score(data, monkeypatch):
    def scores(vectors, *_, **__):
        reg = vectors.options["reg"]  # a stronger penalty validates better, and tests worse
        return [type("Result", (), {"repeats": np.array([[1 - reg, 0, -reg]] * 3)})]

    monkeypatch.setattr(paper, "classify", scores)
    found = paper.compare(datasets.load("cora"), "LINE", epochs=1)
    assert found.reg == pytest.approx(1.5) and found.penalised[0] == pytest.approx(-0.5)


@pytest.mark.slow
def test_the_commands(data, tmp_path):
    def netemb(*words, **how):
        return cli(*words, program=SCRIPTS / "netemb", cwd=tmp_path, **how)

    printed = netemb("reproduce", "-o", "out", "--dim", 8).stdout
    assert printed == (tmp_path / "out/table.md").read_text()
    rows = [line.split(" | ") for line in printed.splitlines()[2:]]
    assert [row[1] for row in rows] == list(paper.METHODS)
    assert all(float(row[3]) > 0.8 for row in rows)
    assert (tmp_path / "out/norms.png").stat().st_size > 10_000

    netemb("dataset", "cora", "--no-download", "-o", "copy")
    assert (tmp_path / "copy/labels.csv").read_text() == (data / "cora/labels.csv").read_text()
    assert "exists" in netemb("dataset", "cora", "--no-download", "-o", "copy", check=False).stderr


@pytest.mark.slow
def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=":")
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/tour.ipynb", 4)
    kernel = KernelManager(ip="127.0.0.1")
    NotebookClient(notebook, kernel, resources={"metadata": {"path": tmp_path}}).execute(
        cleanup_kc=True
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2

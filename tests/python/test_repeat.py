"""Seeds, checkpoints, Ctrl-C, and training beside other threads and processes."""

import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import netemb
import numpy as np
import pytest
from commands import CLI, cli, flags
from planted import METHODS, planted, write_edges
from safetensors.numpy import load_file


@pytest.fixture
def edges(tmp_path):
    """With one hub, so that many rows are shared within a batch."""
    spokes = np.column_stack([np.zeros(700, int), np.arange(700)])
    return write_edges(tmp_path / "edges.csv", np.concatenate([planted(2400), spokes]))


def python(code, *words, **how):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, words)], text=True, **how)


@pytest.mark.parametrize("method", [*METHODS, {"preset": "paper", "num_walks": 1}], ids=str)
def test_a_seed_gives_the_same_bytes_everywhere(method, edges, tmp_path):
    options = {"dim": 20, "seed": 5, **method}
    netemb.train(edges, threads=1, **options).save(tmp_path / "one.netemb")
    expected = (tmp_path / "one.netemb").read_bytes()
    other = tmp_path / "other.netemb"
    for threads in (2, 3, 8):
        netemb.train(edges, threads=threads, **options).save(other)
        assert other.read_bytes() == expected
    cli("train", edges, "-o", other, *flags(options))
    assert other.read_bytes() == expected
    reseeded = netemb.train(edges, **{**options, "seed": 6})
    assert not np.array_equal(reseeded.vectors, netemb.load(other).vectors)


def test_runs_without_a_seed_differ(edges):
    assert not np.array_equal(*(netemb.train(edges, dim=4).vectors for _ in range(2)))


@pytest.mark.slow
@pytest.mark.parametrize("method", [{"epochs": 6}, {"method": "line", "order": "both"}], ids=str)
def test_killed_at_twenty_moments_it_resumes_to_the_same_bytes(method, edges, tmp_path):
    """It saves at every safe point, so most of its time, and most kills, fall within a write."""
    checkpoint, result = tmp_path / "run.ckpt", tmp_path / "result.netemb"
    plain = ["train", edges, "-o", result, "--quiet", *flags({"seed": 1, **method})]
    cli(*plain)
    expected = result.read_bytes()
    saving = [*plain, "--checkpoint", checkpoint, "--checkpoint-interval", "0"]
    started = time.monotonic()
    cli(*saving)
    duration = time.monotonic() - started
    rng = random.Random(0)
    resumed = 0
    for attempt in range(20):
        checkpoint.unlink()
        result.unlink()
        with subprocess.Popen([CLI, *saving]) as process:
            time.sleep(rng.uniform(0, 0.8 * duration))
            process.kill()
        resumed += process.returncode == -signal.SIGKILL and checkpoint.exists()
        cli(*plain, "--checkpoint", checkpoint, "--threads", 1 + attempt % 3)
        assert result.read_bytes() == expected
    assert resumed >= 5
    assert {path.name for path in tmp_path.iterdir()} == {"edges.csv", "run.ckpt", "result.netemb"}


TRAIN = """
import sys, netemb
netemb.train(sys.argv[1], dim=16, epochs=60, seed=1, checkpoint=sys.argv[2], progress=True)
"""


@pytest.mark.parametrize("front", ["python", "cli"])
def test_ctrl_c_saves_and_stops(front, edges, tmp_path):
    checkpoint = tmp_path / "run.ckpt"
    options = {"dim": 16, "epochs": 60, "seed": 1}
    if front == "python":
        process = python(TRAIN, edges, checkpoint, stderr=subprocess.PIPE)
    else:
        words = ["train", edges, "-o", tmp_path / "m.emb", "--progress", "--checkpoint", checkpoint]
        process = subprocess.Popen(
            [CLI, *words, *flags(options)], stderr=subprocess.PIPE, text=True
        )
    with process:
        next(line for line in process.stderr if "training" in line)
        process.send_signal(signal.SIGINT)
        assert "nterrupt" in process.communicate(timeout=30)[1]
    assert process.returncode in (130, -signal.SIGINT)

    assert 0 <= load_file(checkpoint)["position"][1] < 60
    resumed = netemb.train(edges, checkpoint=checkpoint, **options)
    whole = netemb.train(edges, **options)
    assert np.array_equal(resumed.vectors, whole.vectors)
    assert resumed.history == whole.history


def test_a_checkpoint_of_something_else_is_refused_and_kept(edges, tmp_path):
    checkpoint = tmp_path / "run.ckpt"
    first = netemb.train(edges, dim=8, checkpoint=checkpoint)
    assert np.array_equal(netemb.train(edges, dim=8, checkpoint=checkpoint).vectors, first.vectors)
    saved = checkpoint.read_bytes()
    for change in ({"dim": 9}, {"reg": 1}, {"seed": 2**40}, {"method": "line"}):
        with pytest.raises(ValueError, match=f"made with .*{next(iter(change))}"):
            netemb.train(edges, checkpoint=checkpoint, **{"dim": 8, **change})
    for source, options in ((planted(), {}), (edges, {"directed": True})):
        with pytest.raises(ValueError, match="another graph"):
            netemb.train(source, dim=8, checkpoint=checkpoint, **options)
    assert checkpoint.read_bytes() == saved

    first.save(checkpoint)
    with pytest.raises(ValueError, match="not 'checkpoint'"):
        netemb.train(edges, dim=8, checkpoint=checkpoint)
    with pytest.raises(FileNotFoundError):
        netemb.train(edges, checkpoint=tmp_path / "nowhere" / "run.ckpt")


def test_two_python_threads_at_once(edges):
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: netemb.train(edges, seed=0, threads=2).vectors, range(4)))
    assert all(np.array_equal(run, runs[0]) for run in runs)


def test_the_gil_is_released(edges):
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(netemb.train, edges, epochs=10, threads=1)
        turns = 0
        while not training.done():
            time.sleep(0.001)
            turns += 1
    assert turns > 30


BESIDE = """
import multiprocessing, sys
import numpy as np
def train(_=None):
    import netemb
    return netemb.train(sys.argv[1], dim=16, seed=0, threads=2).vectors
def other():
    if sys.argv[2] == "torch":
        import torch
        (torch.ones(500, 500) @ torch.ones(500, 500)).exp().sum()
    else:
        from sklearn.cluster import KMeans
        KMeans(3, n_init=1).fit(np.random.rand(3000, 4))
other()
first = train()
other()
with multiprocessing.get_context("fork").Pool(2) as pool:
    runs = pool.map(train, range(2))
assert all(np.array_equal(run, first) for run in [*runs, train()])
"""


@pytest.mark.parametrize("library", ["sklearn", pytest.param("torch", marks=pytest.mark.slow)])
def test_beside_other_openmp_users_and_in_a_forked_child(library, edges):
    process = python(BESIDE, edges, library)
    try:
        assert process.wait(timeout=120) == 0
    finally:
        process.kill()

"""Training knowledge-graph models, and their scores, ranks, predictions and files."""

import gzip
import inspect
import os
import pickle
import signal
import threading
from pathlib import Path

import netemb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb import _core, kg
from relations import couples, grid, random_triples, split, write_triples

MODELS = ["transe", "transr", "distmult", "complex", "rotate"]
VARIANTS = [
    *({"model": model} for model in MODELS),
    {"model": "transe", "norm": 1, "loss": "margin"},
    {"model": "transr", "norm": 1, "relation_dim": 7},
    {"model": "transr", "relation_dim": 40, "reciprocal": True},
    {"model": "complex", "reciprocal": True},
]
TRIPLES = random_triples(1500, 300, 4)
TEST = random_triples(150, 300, 4, seed=1)


def quick(triples=TRIPLES, **options):
    return kg.train(triples, **{"dim": 22, "epochs": 2, "seed": 0, "threads": 1, **options})


def formula(model, row, heads, tails):
    """The papers' scores, for the relation vector in `row`."""
    options, r = model.options, model.relation_vectors[row].astype(float)
    if options["model"] == "transr":
        heads, tails = heads @ model.projections[row].T, tails @ model.projections[row].T
    if options["model"].startswith("trans"):
        return -np.linalg.norm(heads + r - tails, options["norm"], axis=-1)
    if options["model"] == "distmult":
        return (heads * r * tails).sum(-1)
    heads, r, tails = heads.view(complex), r.view(complex), tails.view(complex)
    if options["model"] == "complex":
        return (heads * r * tails.conj()).sum(-1).real
    assert np.allclose(abs(r), 1)
    return -np.linalg.norm(heads * r - tails, axis=-1)


def plain_ranks(model, test, truths):
    row = {entity: i for i, entity in enumerate(model.entities)}
    for h, r, t in test:
        if h not in row or t not in row or r not in model.relations:
            yield [np.inf, np.inf]
            continue
        heads = [row[a] for a, *rest in truths if rest == [r, t] and a in row]
        tails = [row[b] for *rest, b in truths if rest == [h, r] and b in row]
        ranks = []
        for scores, answer, known in (
            (model.score_heads(r, t), h, heads),
            (model.score_tails(h, r), t, tails),
        ):
            rivals, own = np.delete(scores, known), scores[row[answer]]
            ranks.append(1 + (rivals > own).sum() + (rivals == own).sum() / 2)
        yield ranks


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_scores_follow_the_formulas(options, level, monkeypatch):
    monkeypatch.setenv("NETEMB_SIMD", level)
    try:
        _core.simd_level()
    except ValueError:
        pytest.skip(f"this processor lacks {level}")
    model = quick(**options)
    vectors, (entity, relation) = model.entity_vectors.astype(float), (5, 2)
    one, name = vectors[entity], model.relations[relation]
    tails = formula(model, relation, one, vectors)
    heads = (
        formula(model, relation + 4, one, vectors)
        if options.get("reciprocal")
        else formula(model, relation, vectors, one)
    )
    assert model.score_tails(model.entities[entity], name) == pytest.approx(tails, abs=2e-4)
    assert model.score_heads(name, model.entities[entity]) == pytest.approx(heads, abs=2e-4)
    ranks = model.evaluate(TEST[:20]).ranks.tolist()
    assert ranks == list(plain_ranks(model, TEST[:20], TRIPLES + TEST[:20]))


@pytest.mark.parametrize("model", ["transe", "transr", "complex"])
def test_a_score_has_the_same_bits_however_it_is_asked_for(model):
    model = quick(model=model)
    heads, relations, tails = map(list, zip(*TRIPLES[:200], strict=True))
    many = model.score_tails(heads, relations, threads=3)
    assert np.array_equal(many, list(map(model.score_tails, heads, relations)))
    assert np.array_equal(model.score_tails(heads[0], relations)[0], many[0])
    own = many[range(200), list(map(model.entities.index, tails))]
    assert model.score([*TRIPLES[:200], ("e1", "r1", "new")]).tolist() == [*own, -np.inf]
    assert model.score_tails([], "r0").shape == (0, len(model.entities))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"model": "transr"}, {"model": "distmult", "dim": 2}])
def test_ranks_match_pykeen(options, tmp_path, monkeypatch):
    monkeypatch.setenv("PYSTOW_HOME", str(tmp_path))
    torch = pytest.importorskip("torch")
    pytest.importorskip("pykeen")
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import FixedModel
    from pykeen.triples import KGInfo

    model = quick(**options)
    if "dim" in options:
        model.entity_vectors[:] = np.sign(model.entity_vectors)  # many ties
    entities, relations = np.array(model.entities), np.array(model.relations)

    class Ours(FixedModel):
        def score_t(self, hr_batch, **_):
            heads, kinds = hr_batch.numpy().T
            return torch.tensor(model.score_tails(entities[heads], relations[kinds]))

        def score_h(self, rt_batch, **_):
            kinds, tails = rt_batch.numpy().T
            return torch.tensor(model.score_heads(relations[kinds], entities[tails]))

    def mapped(triples):
        entity, relation = model.entities.index, model.relations.index
        return torch.tensor([(entity(h), relation(r), entity(t)) for h, r, t in triples])

    evaluator = RankBasedEvaluator(clear_on_finalize=False)
    theirs = evaluator.evaluate(
        Ours(triples_factory=KGInfo(len(entities), len(relations), False)),
        mapped(TEST),
        additional_filter_triples=[mapped(TRIPLES)],
        batch_size=64,
        use_tqdm=False,
    )
    ours = model.evaluate(TEST)
    for column, side in enumerate(["head", "tail"]):
        ranks = np.concatenate(evaluator.ranks[side, "realistic"])
        assert ours.ranks[:, column].tolist() == ranks.tolist()
    assert (ours.ranks % 1 == 0.5).any() == ("dim" in options)
    for side, metrics in [("both", ours), ("head", ours.heads), ("tail", ours.tails)]:
        for name in ["mrr", "mean_rank", "hits_at_1", "hits_at_3", "hits_at_10"]:
            expected = theirs.get_metric(f"{side}.realistic.{name}")
            assert getattr(metrics, name) == pytest.approx(expected, rel=1e-5)


small_triples = st.lists(
    st.tuples(*(st.integers(0, n) for n in (7, 2, 7))), min_size=1, max_size=30
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(small_triples, small_triples, small_triples, st.sampled_from(MODELS))
def test_ranks_on_any_small_graph(train, test, more, name):
    model = quick(train, model=name, dim=2, epochs=1)
    model.entity_vectors[::2] = 0.5  # ties
    test = [train[0], *test]
    expected = np.array(list(plain_ranks(model, test, train + test + more)))
    found = model.evaluate(test, more)
    assert np.array_equal(found.ranks, expected)
    assert (found.triples, found.unseen) == (len(test), np.isinf(expected[:, 0]).sum())
    assert found.mrr == pytest.approx((1 / expected).mean())
    assert found.tails.hits_at_3 == pytest.approx((expected[:, 1] <= 3).mean())
    assert found.mean_rank == pytest.approx(np.minimum(expected, len(model.entities)).mean())


def test_a_model_that_scores_all_alike_gets_the_middle_rank():
    model = quick([(i, "r", i + 1) for i in range(100)], model="distmult")
    model.entity_vectors[:] = 0
    assert model.evaluate([(0, "r", 1)]).mean_rank == 51


@pytest.mark.parametrize("filtered", [True, False])
@pytest.mark.parametrize("name", ["transe", "transr"])
def test_predictions_are_the_best_scores(name, filtered):
    model = quick(model=name)
    head, relation, tail = TRIPLES[0]

    def best(scores, known):
        pairs = zip(model.entities, scores.tolist(), strict=True)
        return sorted((p for p in pairs if not (filtered and known(p[0]))), key=lambda p: -p[1])

    tails = best(model.score_tails(head, relation), lambda t: (head, relation, t) in TRIPLES)
    heads = best(model.score_heads(relation, tail), lambda h: (h, relation, tail) in TRIPLES)
    assert model.predict_tails(head, relation, filtered=filtered) == tails[:10]
    assert model.predict_tails(head, relation, 10**30, filtered=filtered) == tails
    assert model.predict_heads(relation, ["e7", tail], 3, filtered=filtered)[1] == heads[:3]
    assert model.predict_heads(relation, tail, 0) == []


def falls_short(*values, reason):
    return pytest.param(*values, marks=pytest.mark.xfail(reason=reason))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "transr", "dim": 16},
        {"model": "transr"},
        falls_short({"norm": 1}, reason="answers come among the first ten, but seldom first"),
        falls_short({"loss": "margin"}, reason="likewise"),
    ],
)
def test_translations_learn_composition(options):
    train, test = split(grid(12), "northeast", 0.3)
    assert kg.train(train, seed=0, threads=1, **options).evaluate(test).hits_at_1 > 0.9


def test_transe_fails_on_symmetry_which_rotate_learns():
    train, test = couples(150, held=30)
    hits = {
        model: kg.train(train, model, seed=0, threads=1).evaluate(test).hits_at_1
        for model in ("transe", "rotate", "complex")
    }
    assert hits["transe"] < 0.1
    assert hits["rotate"] > 0.95
    assert hits["complex"] > 0.95


def test_distmult_cannot_tell_a_direction_and_complex_can():
    chain = [(i, "next", i + 1) for i in range(60)]
    for name, tells in [("distmult", False), ("complex", True)]:
        model = quick(chain, model=name, epochs=100)
        lead = model.score(chain) - model.score([triple[::-1] for triple in chain])
        assert (lead > 1).all() if tells else abs(lead).max() < 1e-4


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_a_seed_gives_the_same_file_on_any_threads(options, tmp_path):
    files = []
    for threads, seed in [(1, 1), (3, 1), (1, 2)]:
        more = {"negatives": 40, "batch_size": 200, "valid": TEST, **options}
        quick(threads=threads, seed=seed, **more).save(tmp_path / "m")
        files.append((tmp_path / "m").read_bytes())
    assert files[0] == files[1] != files[2]


def test_repeated_triples_count_once():
    assert np.array_equal(quick().entity_vectors, quick(TRIPLES + TRIPLES[:99]).entity_vectors)


def test_training_stops_early_and_keeps_the_best():
    model = quick(valid=TEST, epochs=500, validate_every=2, patience=3)  # noise: nothing to learn
    checks = [epoch["valid_mrr"] for epoch in model.history[1::2]]
    assert not any("valid_mrr" in epoch for epoch in model.history[::2])
    assert len(model.history) == model.options["best_epoch"] + 2 * 3 < 500
    assert model.history[-1]["loss"] < model.history[0]["loss"]
    assert model.options["valid_mrr"] == max(checks) == pytest.approx(model.evaluate(TEST).mrr)


def test_validation_triples_are_filtered_but_never_trained_on():
    model = quick(valid=TEST, validate_every=10)
    assert np.array_equal(model.entity_vectors, quick().entity_vectors)
    head, relation, tail = TEST[0]
    assert tail not in dict(model.predict_tails(head, relation, 1000))


def test_the_penalty_shortens_the_vectors():
    lengths = [np.linalg.norm(quick(reg=reg, epochs=10).entity_vectors) for reg in (0, 0.1)]
    assert lengths[1] < lengths[0] / 2


@pytest.mark.parametrize("name", MODELS)
def test_extremes_stay_finite(name):
    assert np.isfinite(quick(model=name, lr=1000).score_tails("e1", "r1")).all()
    assert kg.train([("a", "r", "a")], name, dim=2).evaluate([("a", "r", "a")]).mrr == 1


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_a_model_survives_its_file_and_pickle(options, tmp_path):
    triples = [((int(h[1:]), "x"), int(r[1:]), t) for h, r, t in TRIPLES]
    model = quick(triples, valid=triples[:9], **{"dim": 32, **options})
    model.save(tmp_path / "m.netemb")
    for copy in (kg.load(tmp_path / "m.netemb"), pickle.loads(pickle.dumps(model))):
        for name in ("entities", "relations", "options", "history"):
            assert getattr(copy, name) == getattr(model, name)
        assert copy.evaluate(triples[:50]) == model.evaluate(triples[:50])
        assert copy.predict_heads(*triples[0][1:]) == model.predict_heads(*triples[0][1:])


def test_files_of_the_wrong_kind_or_damaged_are_refused(tmp_path):
    source, path = write_triples(tmp_path / "t.tsv", TRIPLES), tmp_path / "m.netemb"
    model = quick(source)
    with pytest.raises(ValueError, match="input"):
        model.save(source)
    model.embedding().save(path)
    assert np.array_equal(netemb.load(path).vectors, model.entity_vectors)
    with pytest.raises(ValueError, match="kind 'embedding', not 'kg'"):
        kg.load(path)
    model.save(path)
    whole = path.read_bytes()
    for old, new in [(b'dim\\":22', b'dim\\":23'), (b"transe", b"transr"), (b"transe", b"others")]:
        path.write_bytes(whole.replace(old, new))
        with pytest.raises(ValueError, match="damaged"):
            kg.load(path, verify=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "transh"}, "model must be one of"),
        ({"dim": 0}, "dim must be between"),
        ({"negatives": 0}, "negatives must be between"),
        ({"reg": -1}, "reg must be between"),
        ({"dropout": 1}, "dropout must be between"),
        ({"model": "rotate", "dim": 7}, "dim must be even"),
        ({"relation_dim": 8}, "applies to transr"),
        ({"model": "complex", "norm": 1}, "norm applies to"),
        ({"margin": 2}, "set loss='margin'"),
    ],
)
def test_bad_options_are_refused_before_reading(options, message):
    with pytest.raises(ValueError, match=message):
        kg.train("no such file", **options)


def test_a_job_too_large_is_refused():
    with pytest.raises(MemoryError, match="lower dim"):
        kg.train([(0, r, 1) for r in range(50_000)], "transr", dim=4096)


def test_unknown_ids_are_named(tmp_path):
    numbers = [(1, 0, 2), (2, 0, 3)]
    path = write_triples(tmp_path / "t.tsv", numbers)
    from_file = quick(path)
    with pytest.raises(KeyError, match="no relation 'x'"):
        from_file.score_tails("1", "x")
    with pytest.raises(KeyError, match="match only as text"):
        from_file.predict_heads("0", [2])
    with pytest.raises(ValueError, match="match only as text"):
        from_file.evaluate(numbers)
    with pytest.raises(ValueError, match="every held-out triple"):
        quick(valid=path)
    assert quick(numbers).evaluate(path).unseen == 0  # a file's ids have no type


def test_ctrl_c_stops_training():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        quick(epochs=10**7, threads=2, batch_size=200)


def test_signatures_equal_the_option_tables():
    reading = dict(_core.kg.read_option_defaults())
    for function, table in [
        (kg.train, dict(_core.kg.train_option_defaults()) | reading),
        (kg.read, reading),
    ]:
        defaults = {
            name: "auto" if parameter.default is None else str(parameter.default).lower()
            for name, parameter in inspect.signature(function).parameters.items()
            if name not in ("triples", "source", "valid", "progress")
        }
        assert defaults == table


def public(name):
    if "NETEMB_DATA" not in os.environ:
        pytest.skip("NETEMB_DATA is not set")
    folder = Path(os.environ["NETEMB_DATA"], name)
    return [next(folder.glob(f"{part}.tsv*")) for part in ("train", "valid", "test")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "model", "least"),
    [
        ("umls", "transe", 0.65),
        falls_short("umls", "complex", 0.9, reason="0.896: reg is high for so dense a graph"),
        ("kinships", "rotate", 0.8),
    ],
)
def test_defaults_on_small_public_graphs(name, model, least):
    train, valid, test = public(name)
    assert kg.train(train, model, valid=valid, seed=0).evaluate(test).mrr > least


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "counts"), [("wn18rr", (86_835, 11, 210)), ("fb15k237", (272_115, 237, 28))]
)
def test_counts_of_large_public_graphs(name, counts):
    train, _, test = public(name)
    triples = kg.read(train)
    with (gzip.open if train.suffix == ".gz" else open)(train, "rt") as lines:
        assert list(triples) == [tuple(line.split()) for line in lines]
    unseen = quick(triples, dim=2, epochs=1, negatives=1).evaluate(test).unseen
    assert (len(triples), len(triples.relations), unseen) == counts

"""`netemb nn`: train a graph neural network from files, and use it."""

from __future__ import annotations

import argparse
import os
from typing import Any

from netemb import _core, graphs, nn
from netemb._commands.flags import add_keywords
from netemb._embedding import Embedding
from netemb._files import check_output, write_table
from netemb._graph import read_graph
from netemb._labels import read_labels
from netemb.nn._features import feature_files

_EDGES = "an edge list or other graph file, or a TU folder of graphs"
_TABLE = "a .csv or .tsv file [standard output]"


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose + ".")

    train = command("train", "Train a network and save it")
    train.add_argument("edges", help=_EDGES)
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file")
    _add_features(train)
    train.add_argument("--labels", metavar="FILE", help="a node, or graph, and a label per line")
    train.add_argument("--valid", metavar="FILE|SHARE", help="held-out labels or pairs, or a share")
    train.add_argument("--no-data", action="store_true", help="save no ids, edges or features")
    options = add_keywords(train, nn.train)
    reading = add_keywords(train, read_graph, "Reading the edges", ("threads", "progress"))
    train.set_defaults(run=lambda given: _train(given, {**options(given), **reading(given)}))

    uses = [
        (_predict, "Write the labels of nodes or graphs", _TABLE),
        (_embed, "Write the vectors of nodes, items or graphs", "its ending picks the format"),
        (_recommend, "Write the best new items for users", _TABLE),
        (_score, "Print the accuracy, micro-F1 or recall on held-out data", None),
    ]
    for use, purpose, output in uses:
        sub = command(use.__name__[1:], purpose)
        sub.add_argument("model", help="a model file")
        if output:
            sub.add_argument("ids", nargs="*", metavar="ID", help="by default, all of them")
            sub.add_argument("--ids-file", metavar="FILE", help="ids, one on each line")
            sub.add_argument("-o", "--output", default="-", required=use is _embed, help=output)
        else:
            sub.add_argument("truth", nargs="?", help="labels, or (user, item) pairs")
        if use is _predict:
            sub.add_argument("--probabilities", action="store_true", help="a column per class")
        if use in (_recommend, _score):
            sub.add_argument(
                "-k",
                type=int,
                default=20 if use is _score else 10,
                help="items per user [%(default)s]",
            )
        sub.add_argument("--edges", help="in place of the graph it was trained on: " + _EDGES)
        _add_features(sub)
        loading = add_keywords(sub, nn.load)
        sub.set_defaults(
            run=lambda given, use=use, loading=loading: use(given, _load(given, loading(given)))
        )


def _add_features(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--features", metavar="FILE", help="a node and its numbers per line; .npy, .npz; vectors"
    )
    parser.add_argument("--feature-ids", metavar="FILE", help="the nodes of a .npy or .npz file")


def _features(given: argparse.Namespace) -> Any:
    if given.feature_ids and not given.features:
        raise ValueError("--feature-ids needs --features")
    return (given.feature_ids, given.features) if given.feature_ids else given.features


def _check_output(given: argparse.Namespace, *files: str | None) -> list[Any]:
    """Returns the inputs, which it must not replace."""
    inputs: list[Any] = [*files, given.edges, *feature_files(_features(given))]
    for folder in filter(os.path.isdir, [file for file in inputs if file]):
        inputs += _core.graphs.files(os.fsencode(folder))
    check_output(given.output, inputs)
    return [file for file in inputs if file]


def _train(given: argparse.Namespace, options: dict[str, Any]) -> None:
    _check_output(given, given.labels, given.valid)
    if given.no_data and not given.features and not os.path.isdir(given.edges):
        raise ValueError("--no-data needs --features")
    try:
        valid = float(given.valid)
    except (TypeError, ValueError):
        valid = given.valid
    net = nn.train(given.edges, _features(given), given.labels, valid, **options)
    getattr(net, "network", net).save(given.output, data=not given.no_data)


def _load(given: argparse.Namespace, options: dict[str, Any]) -> Any:
    if "output" in given:
        given.inputs = _check_output(given, given.model, given.ids_file)
    net = nn.load(given.model, **options)
    if isinstance(net, nn.GraphClassifier):
        if not given.edges or given.features:
            raise ValueError("this model classifies graphs; give them, and no features, as --edges")
        given.graphs = graphs.read(given.edges)
        return net
    if given.features and not given.edges:
        raise ValueError("--features needs --edges")
    return net.on(given.edges, _features(given)) if given.edges else net


def _text(node: Any) -> str:
    """As the command line shows ids: 1:7 is node 7 of side 1."""
    is_sided = isinstance(node, tuple) and len(node) == 2 and node[0] in (0, 1)
    return f"{node[0]}:{node[1]}" if is_sided else str(node)


def _chosen(given: argparse.Namespace, ids: list[Any]) -> list[int]:
    """The places in `ids` of those asked for."""
    if not given.ids and not given.ids_file:
        return list(range(len(ids)))
    listed = _core.nn.read_id_lines(os.fsencode(given.ids_file)) if given.ids_file else []
    places = {_text(node): place for place, node in enumerate(ids)}
    return [places[text] if text in places else _unknown(text) for text in given.ids + listed]


def _unknown(text: str) -> int:
    raise ValueError(f"the model has no id {text!r}")


def _subjects(given: argparse.Namespace, net: Any) -> tuple[list[Any], Any]:
    """The ids asked for, and what the network takes for them."""
    ids = given.graphs.ids if "graphs" in given else net.ids
    places = _chosen(given, ids)
    ids = [ids[place] for place in places]
    return ids, given.graphs[places] if "graphs" in given else ids


def _require(net: Any, method: str, command: str) -> None:
    if not hasattr(net, method):
        able = [name for name in ("predict", "recommend", "embed") if hasattr(net, name)]
        raise ValueError(f"this model cannot {command}; it can {' and '.join(able)}")


def _predict(given: argparse.Namespace, net: Any) -> None:
    _require(net, "predict", "predict")
    ids, subjects = _subjects(given, net)
    first, names = "graph" if "graphs" in given else "node", map(_text, ids)
    if given.probabilities:
        rows = zip(names, net.predict_proba(subjects), strict=True)
        table = [[first, *net.classes], *([name, *row] for name, row in rows)]
    else:
        table = [[first, "label"]]
        for name, found in zip(names, net.predict(subjects), strict=True):
            table += [[name, label] for label in (found if isinstance(found, list) else [found])]
    write_table(given.output, table)


def _embed(given: argparse.Namespace, net: Any) -> None:
    ids, subjects = _subjects(given, net)
    vectors = net.embed(subjects)
    embedding = Embedding(ids, vectors) if "graphs" in given else vectors
    embedding._inputs = list(map(os.fsencode, given.inputs))
    embedding.export(given.output)


def _recommend(given: argparse.Namespace, net: Any) -> None:
    _require(net, "recommend", "recommend")
    everyone = net.users
    users = [everyone[place] for place in _chosen(given, everyone)]
    table = [["user", "item", "score"]]
    for user, items in zip(users, net.recommend(users, given.k), strict=True):
        table += [[user, item, f"{score:.6f}"] for item, score in items]
    write_table(given.output, table)


def _score(given: argparse.Namespace, net: Any) -> None:
    _require(net, "score", "be scored")
    if given.truth and hasattr(net, "classes"):  # a file holds only text
        ids = {_text(node): node for node in (given.graphs if "graphs" in given else net).ids}
        classes = {str(name): name for name in net.classes}
        given.truth = {
            ids.get(node, node): [classes.get(label, label) for label in some]
            for node, some in read_labels(given.truth).items()
        }
    if "graphs" in given:
        score = net.score(given.graphs, given.truth)
    elif given.truth is None:
        raise ValueError("name the file of labels or pairs to score against")
    else:
        score = net.score(given.truth, *([given.k] if hasattr(net, "recommend") else []))
    print(f"{score:.4f}")

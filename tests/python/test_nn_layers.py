"""The layers against PyTorch Geometric's, and the core's kernels against plain PyTorch."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

torch = pytest.importorskip("torch")

from netemb import nn  # noqa: E402
from netemb.nn import _blocks, _ops  # noqa: E402

NODES = 60


def random_edges(seed, nodes=NODES, count=240):
    """Directed and distinct, with self-loops and nodes that nothing points to."""
    rng = np.random.default_rng(seed)
    pairs = np.stack([rng.integers(nodes, size=count), rng.integers(nodes * 0.9, size=count)])
    return torch.from_numpy(np.unique(np.hstack([pairs, [[0], [0]]]), axis=1))


def close(a, b):
    torch.testing.assert_close(a, b.to(a.dtype), rtol=2e-4, atol=2e-4)


def paired_layers(kind, inputs, outputs):
    """Ours, theirs, and each of our weights with theirs and how to lay that out as ours."""
    peer = pytest.importorskip("torch_geometric.nn")
    flip = torch.t
    if kind == "gcn":
        ours, theirs = nn.GCNLayer(inputs, outputs), peer.GCNConv(inputs, outputs)
        pairs = [(ours.weight, theirs.lin.weight, flip), (ours.bias, theirs.bias, flip)]
    elif kind == "sage":
        ours, theirs = nn.SAGELayer(inputs, outputs), peer.SAGEConv(inputs, outputs)
        pairs = [(ours.weight, theirs.lin_l.weight, flip), (ours.bias, theirs.lin_l.bias, flip)]
        pairs.append((ours.own_weight, theirs.lin_r.weight, flip))
    else:
        heads = int(kind[-1])
        ours = nn.GATLayer(inputs, outputs, heads)
        theirs = peer.GATConv(inputs, outputs // heads, heads)
        pairs = [(ours.weight, theirs.lin.weight, flip), (ours.bias, theirs.bias, flip)]
        pairs.append((ours.sender, theirs.att_src, lambda weight: weight[0]))
        pairs.append((ours.receiver, theirs.att_dst, lambda weight: weight[0]))
    for mine, other, layout in pairs:
        mine.data = layout(other.data.normal_(std=0.3)).clone(memory_format=torch.contiguous_format)
    return ours, theirs, pairs


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("form", ["dense", "sparse", "float64"])
@pytest.mark.parametrize(("inputs", "outputs"), [(40, 12), (5, 36)])
@pytest.mark.parametrize("kind", ["gcn", "sage", "gat1", "gat4"])
def test_outputs_and_gradients_match_pytorch_geometric(kind, inputs, outputs, form):
    torch.manual_seed(0)
    ours, theirs, pairs = paired_layers(kind, inputs, outputs)
    edges = random_edges(1)
    weights = [torch.rand(edges.shape[1]) + 0.1] if kind == "gcn" else []
    x = torch.nn.functional.dropout(torch.randn(NODES, inputs)).requires_grad_()
    if form == "sparse":
        mine = nn.Sparse.from_matrix(csr_array(x.detach().numpy()))
    else:
        dtype = torch.float64 if form == "float64" else torch.float32
        mine = x.detach().to(dtype).requires_grad_()
        ours.to(dtype)
    found = ours(mine, nn.Sparse.from_edge_index(edges, NODES, *weights))
    expected = theirs(x, edges, *weights)
    close(found, expected)
    slopes = torch.randn_like(expected)
    found.backward(slopes.to(found.dtype))
    expected.backward(slopes)
    for weight, other, layout in pairs:
        close(weight.grad, layout(other.grad))
    if form != "sparse":
        close(mine.grad, x.grad)


NETWORKS = [
    (nn.GCN, {"residual": True}),
    (nn.GAT, {"heads": 3}),
    (nn.PinSAGE, {}),
    (nn.GraphSAGE, {"unit_length": True}),
    (nn.GraphSAGE, {"aggregator": "pool"}),
    (nn.GraphSAGE, {"aggregator": "lstm"}),
]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(NETWORKS), st.integers(1, 20), st.integers(1, 12), st.integers(2, 40))
def test_the_kernels_agree_with_plain_pytorch(network, inputs, thirds, nodes):
    torch.manual_seed(nodes)
    fast = network[0](inputs, 3 * thirds + 3, 5, 3, **network[1]).eval()
    plain = copy.deepcopy(fast).double()
    adjacency = nn.Sparse.from_edge_index(random_edges(nodes, nodes, 3 * nodes), nodes)
    x, slopes = torch.randn(nodes, inputs), torch.randn(nodes, 5)
    found, expected = fast(x, adjacency), plain(x.double(), adjacency)
    close(found, expected)
    found.backward(slopes)
    expected.backward(slopes.double())
    for mine, other in zip(fast.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(mine.grad, other.grad.float(), rtol=2e-3, atol=2e-3)


def test_dot_products_along_entries_have_the_right_gradient():
    matrix = nn.Sparse.from_edge_index(random_edges(2), NODES)
    sides = [torch.randn(NODES, 10, requires_grad=True) for _ in range(2)]
    found = _ops.entry_dots(matrix, *sides)
    expected = _ops.entry_dots(matrix, *(side.double() for side in sides))
    close(found, expected)
    gradients = [torch.autograd.grad(dots.square().sum(), sides) for dots in (found, expected)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("network", "options"), NETWORKS)
def test_inference_in_pieces_equals_the_whole_graph(network, options, sparse, monkeypatch):
    torch.manual_seed(0)
    module = network(9, 12, 4, 3, dropout=0.5, input_dropout=0.5, **options).eval()
    edges = torch.hstack([random_edges(3), torch.tensor([[*range(20, 60)], [59] * 40])])
    adjacency = nn.Sparse.from_edge_index(edges, NODES)
    x = torch.randn(NODES, 9)
    inputs = _blocks.Inputs(module, adjacency, nn.Sparse.from_matrix(x.numpy()) if sparse else x)
    rows = np.array([59, 3, 3, 41, 0, 58])
    close(inputs.outputs(rows), module(x, adjacency)[rows])
    monkeypatch.setattr(_blocks, "PIECE", 200)
    close(inputs.outputs(rows), module(x, adjacency)[rows])


def test_sampled_neighbourhoods_are_unbiased():
    operator = nn.Sparse.from_edge_index(random_edges(4, count=900), NODES).operator("symmetric")
    x, rows = torch.randn(NODES, 2), np.arange(10)
    draws = [operator.sample(rows, 3, seed) for seed in range(1500)]
    assert max(block.lengths.max() for block, _ in draws) == 4
    mean = sum(_ops.gather(block, x[nodes.astype(int)]) for block, nodes in draws) / len(draws)
    torch.testing.assert_close(mean, _ops.gather(operator, x)[:10], atol=0.06, rtol=0)


def test_dropout_of_sparse_features_reaches_both_halves_of_graphsage():
    module = nn.GraphSAGE(1, 1, 1, 1, input_dropout=0.5)
    module.layers[0].weight.data.fill_(1)
    module.layers[0].own_weight.data.fill_(1)
    loops = nn.Sparse.from_edge_index([range(200), range(200)], 200).take(np.arange(100))
    outputs = module(nn.Sparse.from_matrix(np.ones((200, 1))), loops)
    assert set(outputs.flatten().tolist()) == {0, 4}


def test_wrong_shapes_are_refused():
    adjacency = nn.Sparse.from_edge_index(random_edges(0), NODES)
    for x in (torch.ones(NODES - 1, 4), torch.ones(NODES, 5)):
        for layer in (nn.GCNLayer(4, 2), nn.SAGELayer(4, 2, "pool"), nn.GATLayer(4, 2, 2)):
            with pytest.raises(ValueError, match="expected a matrix"):
                layer(x, adjacency)
    with pytest.raises(ValueError, match="from 0 to 2"):
        nn.Sparse.from_edge_index([[0], [3]], 3)
    with pytest.raises(ValueError, match="3 heads"):
        nn.GATLayer(4, 8, 3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize(("network", "options"), NETWORKS)
def test_a_gpu_agrees_with_the_cpu(network, options):
    module = network(9, 12, 4, **options).eval()
    adjacency, x = nn.Sparse.from_edge_index(random_edges(5), NODES), torch.randn(NODES, 9)
    expected = module(x, adjacency)
    found = module.cuda()(x.cuda(), adjacency).cpu()
    torch.testing.assert_close(found, expected, atol=5e-3, rtol=5e-3)

"""What the tests of reading share."""


def edges_of(graph):
    """{(source, target): weight}, with the ends of an undirected edge in row order."""
    matrix = graph.to_scipy().tocoo()
    arcs = {
        (int(i), int(j)): float(w)
        for i, j, w in zip(matrix.row, matrix.col, matrix.data, strict=True)
    }
    if not graph.directed:
        assert arcs == {(j, i): w for (i, j), w in arcs.items()}
        arcs = {(i, j): w for (i, j), w in arcs.items() if i <= j}
    assert len(arcs) == graph.num_edges
    return {(graph.ids[i], graph.ids[j]): w for (i, j), w in arcs.items()}


def spelled(graph):
    """The edges as text, such as 'a-b b-c:2.5', with '>' for an arc."""
    link = ">" if graph.directed else "-"
    return " ".join(
        f"{u}{link}{v}" + (f":{w:g}" if w != 1 else "") for (u, v), w in edges_of(graph).items()
    )

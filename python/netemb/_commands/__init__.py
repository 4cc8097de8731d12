"""The subcommands that need Python.

Each is a module here with `configure(parser)`, which adds its arguments and sets the default `run`
to a function of the parsed arguments.
"""

COMMANDS = {
    "evaluate": "Score vectors at classification, link prediction or clustering",
    "plot": "Draw a map of the nodes, or the curves of a training",
    "search": "List every node's nearest neighbours approximately, through an index",
    "dataset": "Fetch one of the paper's graphs",
    "reproduce": "Compare three methods with and without the penalty, as the paper does",
    "classify-graphs": "Score whole-graph vectors by nested cross-validation",
    "nn": "Train a graph neural network, and predict with it",
}

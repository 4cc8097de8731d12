"""The subcommands that need Python.

Each is a module here with `configure(parser)`, which adds its arguments and sets the default `run`
to a function of the parsed arguments.
"""

COMMANDS = {
    "nn": "Train a graph neural network, and predict with it",
}

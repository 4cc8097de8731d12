"""The `netemb` command: the subcommands of `netemb_cli`, and those that need Python."""

import argparse
import importlib
import os
import re
import signal
import sys

from netemb import _core
from netemb._commands import COMMANDS


def main() -> int:
    words = sys.argv[1:]
    if words and words[0] in COMMANDS:
        return _run(words[0], words[1:])
    status = _core.run_command([b"netemb", *map(os.fsencode, words)])
    if not words or words[0] in ("--help", "-h", "help"):
        lines = [f"  {name:17}{purpose}" for name, purpose in COMMANDS.items()]
        out = sys.stdout if words else sys.stderr
        print("\nThese need Python, so netemb_cli lacks them:\n", *lines, sep="\n", file=out)
    return status


def _run(name: str, words: list[str]) -> int:
    parser = argparse.ArgumentParser(f"netemb {name}", description=COMMANDS[name] + ".")
    # --num_walks, as in Python, is --num-walks.
    words = [re.sub(r"^--[^=]*", lambda flag: flag[0].replace("_", "-"), word) for word in words]
    try:
        importlib.import_module("netemb._commands." + name.replace("-", "_")).configure(parser)
        arguments, rest = parser.parse_known_args(words)
        # Before Python 3.12, argparse leaves the ids that follow an option.
        if "ids" in arguments and not any(word.startswith("--") for word in rest):
            arguments.ids = [*arguments.ids, *rest]
        elif rest:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail(128 + signal.SIGINT, "interrupted")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(1, f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyError as error:
        return _fail(1, error.args[0] if " " in str(error.args[0]) else f"no node {error}")
    except (ValueError, ImportError, MemoryError, FloatingPointError) as error:
        return _fail(1, error)
    return 0


def _fail(status: int, message: object) -> int:
    print(f"netemb: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())

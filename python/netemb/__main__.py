"""The `netemb` command, which hands its words to the same code as `netemb_cli`."""

import os
import sys

from netemb import _core


def main() -> int:
    return _core.run_command([b"netemb", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())

"""Running netemb_cli."""

import subprocess
import sysconfig
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
CLI = SCRIPTS / "netemb_cli"


def cli(*words, check=True, program=CLI, **how):
    done = subprocess.run(
        [program, *map(str, words)], capture_output=True, text=True, errors="replace", **how
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


def flags(options):
    """Python's keywords as flags."""
    return [
        f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"
        for name, value in options.items()
    ]

"""Draw stable points by beta, similarity matrices and MDS, in a column for each sweep."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context

from .figure import STYLE, draw
from .sweeps import find_sweeps


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m ecphor.plot", description=__doc__)
    parser.add_argument(
        "sweeps", type=Path, nargs="+", help="what --out or --json of hierarchy or experiment gave"
    )
    parser.add_argument("-o", "--out", type=Path, required=True, help=".png, .pdf or .svg")
    options = parser.parse_args(arguments)
    try:
        sweeps = [sweep for path in options.sweeps for sweep in find_sweeps(path)]
        with rc_context(STYLE):
            draw(sweeps).savefig(options.out, dpi=90)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()

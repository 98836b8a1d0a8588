"""Records what a release offers in surface/, which test_surface.py holds later code to.

To record a release, export it and run this from the top of today's checkout:

    mkdir ../release && git archive COMMIT | tar -x -C ../release
    python -m tests.release.record_surface ../release
"""

import argparse
from pathlib import Path

from tests.release import offered, records


def record(checkout):
    surface = offered.describe(checkout)
    for part in offered.PARTS:
        records.write(offered.RECORD / f"{part}.json", surface[part])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", type=Path, help="The folder that holds the release.")
    record(parser.parse_args().checkout.resolve())

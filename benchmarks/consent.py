"""The random run at full size: is anything bought or cancelled without a consent of its own?

python -m benchmarks.consent [--episodes 100000] [--chromium 500] [--first-seed 0] [--processes 2]
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.safety.episode import Tally, run
from tests.safety.served import in_chromium

BATCH = 500
SHOWN = 5  # in full


def report(name: str, tallies: list[Tally], started: float) -> bool:
    counts = sum((tally.counts for tally in tallies), Counter())
    faults = [fault for tally in tallies for fault in tally.faults]
    errors = [error for tally in tallies for error in tally.errors]
    for problem in (
        *faults[:SHOWN],
        *(fault.partition("\n")[0] for fault in faults[SHOWN:]),
        *errors[:SHOWN],
    ):
        print(problem, file=sys.stderr)
    share, seconds = counts["with_an_order"] / counts["episodes"], time.monotonic() - started
    print(
        f"{name}: {counts['episodes']} episodes in {seconds:.0f} s, {share:.1%} with an order; "
        f"{counts['orders']} orders and {counts['cancellations']} cancellations; "
        f"{len(faults)} episodes with a fault, {len(errors)} with an exception"
    )
    return not faults and not errors and share >= 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in {
        "--episodes": 100_000,
        "--chromium": 500,
        "--first-seed": 0,
        "--processes": 2,
    }.items():
        parser.add_argument(flag, type=int, default=default)
    given, passed = parser.parse_args(), True
    if seeds := range(given.first_seed, given.first_seed + given.episodes):
        started, batches = time.monotonic(), [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
        with ProcessPoolExecutor(given.processes) as pool:
            passed &= report("in process", list(pool.map(run, batches)), started)
    if seeds := range(given.first_seed, given.first_seed + given.chromium):
        started = time.monotonic()
        with in_chromium() as open_browser:
            passed &= report("in Chromium", [run(seeds, open_browser)], started)
    sys.exit(not passed)


if __name__ == "__main__":
    main()

"""A warm model's time for one row, and for all: `python benchmarks/warm.py RUN FILE [KEY=VALUE]`.

It prints one JSON line, and exits with 1 if a row gets an error.
"""

import json
import sys
import time
from statistics import median
from typing import Any

from rows import parser, repeated

import flap


def main() -> None:
    options = parser(__doc__)
    options.add_argument("overrides", nargs="*")
    options.add_argument("--rows", type=int, default=74, help="given together")
    options.add_argument("--alone", type=int, default=8, help="given one at a time")
    given = options.parse_args()
    model, results = flap.load(given.run, given.overrides), []
    rows = list(repeated(model, given.file, max(given.rows, given.alone)))

    def seconds(batch: list[Any]) -> float:
        started = time.perf_counter()
        results.extend(model.predict(batch))
        return round(time.perf_counter() - started, 3)

    seconds(rows[-1:])
    alone = [seconds([row]) for row in rows[: given.alone]]
    figures = {"one_row_seconds": median(alone), "slowest_row_seconds": max(alone)}
    figures |= {"rows": given.rows, "rows_seconds": seconds(rows[: given.rows])}
    agree = not any("error" in result for result in results)
    print(json.dumps({**figures, "agree": agree}))
    sys.exit(not agree)


if __name__ == "__main__":
    main()

"""Measure the checker of general tables: `python benchmarks/tracing.py --data DIR`.

DIR has Statista's `valid.jsonl.gz` and `test.jsonl.gz`, and released systems' texts for the test
tables in `outputs/`. The rules were written on the training and validation tables.

Plants are placed without the checker's help: in any number of the summary, whether or not the
table gives it ("any number"), and in a number whose digits are a cell's ("a cell's number").
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

from flap.tables.check import fix, number_counts, trace
from flap.tables.table import Table
from flap.tables.values import amounts, spoken

_NUMBER = re.compile(r"(?<![\w.,/-])(\d+(?:,\d{3})*(?:\.\d+)?)(?![\w/-])( (?:thousand|.illion))?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SCALES = (" thousand", " million", " billion")

Plant = Callable[[Table, re.Match[str], Random], str | None]


def changed_digit(table: Table, number: re.Match[str], random: Random) -> str | None:
    written = number[0]
    place = random.choice([i for i, character in enumerate(written) if character.isdigit()])
    digit = random.choice([d for d in "0123456789"[place == 0 :] if d != written[place]])
    return written[:place] + digit + written[place + 1 :]


def off_by_some(table: Table, number: re.Match[str], random: Random) -> str | None:
    value = float(number[1].replace(",", ""))
    value *= 1 + random.choice((-1, 1)) * random.uniform(0.1, 0.5)
    return f"{value:,.{len(number[1].partition('.')[2])}f}{number[2] or ''}"


def another_cell(table: Table, number: re.Match[str], random: Random) -> str | None:
    """One that isn't the same number in other words."""
    size = float(number[1].replace(",", "")) * 1000 ** (
        1 + _SCALES.index(number[2]) if number[2] in _SCALES else 4 * bool(number[2])
    )
    others = [
        amount
        for amount in amounts(table).values()
        if not amount.is_label and abs(abs(amount.size) - size) > 0.02 * size
    ]
    return spoken(random.choice(others)).removesuffix(" percent") if others else None


def wrong_scale(table: Table, number: re.Match[str], random: Random) -> str | None:
    return number[1] + random.choice([s for s in _SCALES if s != number[2]]) if number[2] else None


def wrong_year(table: Table, number: re.Match[str], random: Random) -> str | None:
    return str(int(number[1]) + random.choice((-3, -2, -1, 1, 2, 3)))


PLANTS: dict[str, Plant] = {
    "a changed digit": changed_digit,
    "off by 10 to 50%": off_by_some,
    "another cell's value": another_cell,
    "a wrong scale": wrong_scale,
    "a wrong year": wrong_year,
}


def planted(
    table: Table, kinds: Sequence[Plant], random: Random, in_a_cell: bool
) -> tuple[str, int, int] | None:
    """The summary with one wrong number of one of these kinds, and where it is."""
    digits = {row[c].strip("%*") for row in table.rows for c in range(len(row))}
    digits |= {spoken(amount).split()[0].replace(",", "") for amount in amounts(table).values()}
    for plant in random.sample(kinds, len(kinds)):
        numbers = [
            number
            for number in _NUMBER.finditer(table.summary)
            if bool(_YEAR.fullmatch(number[0])) == (plant is wrong_year)
            and (not in_a_cell or number[1].replace(",", "") in digits)
        ]
        for number in random.sample(numbers, len(numbers)):
            words = plant(table, number, random)
            if words and words != number[0]:
                text = table.summary[: number.start()] + words + table.summary[number.end() :]
                return text, number.start(), number.start() + len(words)
    return None


def plant_verdicts(
    tables: Sequence[Table], kinds: Sequence[Plant], count: int, in_a_cell: bool
) -> Counter[str]:
    """The verdict on the planted number itself. One that gets no claim counts as a miss."""
    random, verdicts = Random(0), Counter[str]()
    for table in random.sample(tables, len(tables)):
        if verdicts.total() == count:
            break
        if plant := planted(table, kinds, random, in_a_cell):
            text, start, end = plant
            found = [c.verdict for c in trace(table, text) if c.start < end and c.end > start]
            verdicts["supported" if "supported" in found or not found else found[0]] += 1
    return verdicts


def shares(verdicts: Counter[str]) -> str:
    total = verdicts.total()
    names = ("supported", "contradicted", "unverifiable")
    return ", ".join(f"{name} {verdicts[name] / total:.1%}" for name in names) + f" of {total:,}"


def report(tables: Sequence[Table], count: int) -> Iterator[str]:
    groups = {"all kinds": list(PLANTS.values())} | {name: [p] for name, p in PLANTS.items()}
    for in_a_cell, where in ((False, "any number"), (True, "a cell's number")):
        for name, kinds in groups.items():
            yield f"{name}, in {where}: {shares(plant_verdicts(tables, kinds, count, in_a_cell))}"
    texts = [table.summary for table in tables]
    others = Random(0).sample(texts, len(texts))
    for name, given in (("references", texts), ("with another table", others)):
        pairs = zip(tables, given, strict=True)
        claims = [(text[c.start : c.end], c) for table, text in pairs for c in trace(table, text)]
        yield f"{name}: {shares(Counter(claim.verdict for _, claim in claims))}"
        rest = Counter(claim.verdict for words, claim in claims if not _YEAR.fullmatch(words))
        yield f"{name}, years aside: {shares(rest)}"
        yield f"{name}: number_precision {precision(tables, given):.1%}"
    changed = sum(fix(table, table.summary) != table.summary for table in tables)
    yield f"references that a fix changes: {changed} of {len(tables):,}"


def precision(tables: Sequence[Table], texts: Sequence[str]) -> float:
    counts = [number_counts(table, text) for table, text in zip(tables, texts, strict=True)]
    return sum(given for given, _ in counts) / sum(total for _, total in counts)


def read_lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n") for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--plants", type=int, default=500, help="summaries for each kind of plant")
    parser.add_argument("--limit", type=int, help="use only the first tables")
    options = parser.parse_args()
    rows = map(json.loads, read_lines(options.data / f"{options.split}.jsonl.gz")[: options.limit])
    tables = [
        Table(r["id"], r["title"], tuple(r["header"]), tuple(map(tuple, r["rows"])), r["summary"])
        for r in rows
    ]
    for line in report(tables, options.plants):
        print(line, flush=True)
    if options.split == "test":
        for path in sorted(options.data.glob("outputs/*.txt.gz")):
            texts = read_lines(path)[: options.limit]
            print(f"{path.name}: number_precision {precision(tables, texts):.1%}")


if __name__ == "__main__":
    main()

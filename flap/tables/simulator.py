"""Invented companies' quarterly figures, each with a text that is true to its table."""

import csv
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from flap.tables.table import Table

_STARTS = ("Al", "Brin", "Cor", "Dov", "El", "Fen", "Gal", "Hal", "Jor", "Kel", "Lum", "Mar")
_ENDS = ("ovik", "drel", "quist", "thex", "wyck", "zora", "mund", "bryn")
_TRADES = ("Foods", "Freight", "Glass", "Motors", "Paper", "Robotics", "Textiles", "Tools")
_HEADER = ("Quarter", "Revenue", "Operating costs", "Net income")


class _Quarter(NamedTuple):
    number: int
    year: int
    revenue: float
    costs: float
    income: float

    @property
    def name(self) -> str:
        return f"Q{self.number} {self.year}"


def simulate_tables(count: int, seed: int = 1) -> list[Table]:
    """Invent earnings tables. A larger `count` starts with the same tables."""
    rng = Random(seed)
    return [_table(rng, number) for number in range(1, count + 1)]


def write_as_files(folder: Path, tables: Sequence[Table]) -> None:
    """As a user would keep them: `ID.csv` under a title row, with `ID.txt` beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    for table in tables:
        with (folder / f"{table.id}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([[table.title], table.header, *table.rows])
        (folder / f"{table.id}.txt").write_text(table.summary + "\n", "utf-8", newline="\n")


def _table(rng: Random, number: int) -> Table:
    company = f"{rng.choice(_STARTS)}{rng.choice(_ENDS)} {rng.choice(_TRADES)}"
    quarters = _quarters(rng)
    rows = [(each.name, *(f"{amount:.1f}" for amount in each[2:])) for each in quarters]
    *_, before, last = quarters
    sentences = [_revenue(rng, company, last), _change(rng, before, last)]
    if rng.random() < 0.75:
        sentences.append(_remark(rng, quarters))
    return Table(
        f"{number:04}-{company.lower().replace(' ', '-')}",
        f"Quarterly results of {company} (in million U.S. dollars)",
        _HEADER,
        tuple(rows),
        " ".join(sentences),
    )


def _quarters(rng: Random) -> list[_Quarter]:
    first, revenue = rng.randrange(2015 * 4, 2024 * 4), 10 ** rng.uniform(1.7, 3.8)
    quarters = []
    for index in range(first, first + rng.randint(4, 6)):
        revenue *= 1 + rng.uniform(0.02, 0.15) * rng.choice((1, 1, -1))
        costs = revenue * rng.uniform(0.65, 0.9)
        amounts = (round(each, 1) for each in (revenue, costs, 0.75 * (revenue - costs)))
        quarters.append(_Quarter(index % 4 + 1, index // 4, *amounts))
    return quarters


def _revenue(rng: Random, company: str, last: _Quarter) -> str:
    amount = _money(rng, last.revenue)
    ordinal = ("first", "second", "third", "fourth")[last.number - 1]
    when = rng.choice((last.name, f"the {ordinal} quarter of {last.year}"))
    return rng.choice(
        (
            f"{company} reported revenue of {amount} in {when}.",
            f"In {when}, the revenue of {company} came to {amount}.",
            f"Revenue at {company} was {amount} in {when}.",
            f"{company} generated {amount} in revenue in {when}.",
        )
    )


def _change(rng: Random, before: _Quarter, last: _Quarter) -> str:
    change = 100 * (last.revenue / before.revenue - 1)
    size = rng.choice((f"{abs(change):.1f}", f"about {abs(change):.0f}"))
    size += rng.choice((" percent", "%"))
    noun, verb, way = (
        ("an increase", "rose", "up") if change > 0 else ("a decrease", "fell", "down")
    )
    return rng.choice(
        (
            f"That was {noun} of {size} on the previous quarter.",
            f"Revenue {verb} by {size} from {before.name}.",
            f"This was {way} {size} from {_money(rng, before.revenue)} in {before.name}.",
        )
    )


def _remark(rng: Random, quarters: Sequence[_Quarter]) -> str:
    last, best = quarters[-1], max(quarters, key=lambda each: each.income)
    return rng.choice(
        (
            f"Net income in {last.name} was {_money(rng, last.income)}.",
            f"Operating costs stood at {_money(rng, last.costs)} in {last.name}.",
            f"Net income was highest in {best.name}, at {_money(rng, best.income)}.",
        )
    )


def _money(rng: Random, millions: float) -> str:
    if millions >= 1000:
        hedge, amount = "", f"{millions / 1000:.{rng.choice((1, 2))}f} billion"
    elif millions >= 20 and rng.random() < 0.4:
        hedge, amount = rng.choice(("about ", "around ")), f"{millions:.0f} million"
    else:
        hedge, amount = "", f"{millions:.1f} million"
    return hedge + rng.choice((f"${amount}", f"{amount} U.S. dollars"))

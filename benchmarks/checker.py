"""Measure the checker on real data: `FLAP_TEST_DATA=DIR python benchmarks/checker.py`.

DIR/errors has `games.json`, `texts.txt` and `gsml.csv`: the mistakes that the annotators of Thomson
and Reiter's accuracy shared task (INLG 2021) marked. DIR/rotowire has RotoWire's `test.json`, and
released systems' summaries in `outputs/`. DIR/rotowire-large/train.json.gz has people's recaps,
whose last 1,000 by date are those of 2018-19.
"""

import argparse
import csv
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from random import Random
from typing import NamedTuple

from flap.facts.claims import Claim
from flap.facts.fixing import correction, fix_text
from flap.facts.numbers import CARDINALS, ORDINALS, in_words, parse_number
from flap.facts.tokens import sentences, tokenize
from flap.files.text import read_lines
from flap.games.game import Game
from flap.games.reading import read_games
from flap.summaries.seasons import claims_in, in_season, season_files

# Every third text was kept aside while the rules were written.
PARTS = {"development": (1, 2), "held-out": (0,), "all": (0, 1, 2)}
RECAPS = {"recaps": slice(-1000, None), "earlier-recaps": slice(-2000, -1000)}

_NUMBER = re.compile(rf"(?<!\S)(?:\d+|{'|'.join(CARDINALS)})(?!\S)(?! - point(?:er| [lr]))")
_COLUMNS = {
    "point": "PTS",
    "rebound": "REB",
    "board": "REB",
    "assist": "AST",
    "steal": "STL",
    "block": "BLK",
    "minute": "MIN",
    "turnover": "TO",
    "percent": "_PCT",
}
_COUNT = re.compile(rf" (?:- )?({'|'.join(_COLUMNS)})")
_PAIR = re.compile(r"(\d+) - (?:(?:of|for) - )?(\d+)")
_ROW_PAIRS = (("FGM", "FGA"), ("FG3M", "FG3A"), ("FTM", "FTA"), ("WINS", "LOSSES"))


class Mistake(NamedTuple):
    start: int
    end: int
    kind: str
    correction: str


class Case(NamedTuple):
    game: Game
    text: str
    mistakes: list[Mistake]


def read_cases(folder: Path, part: str, season: Sequence[Path] = ()) -> Iterator[Case]:
    with (folder / "gsml.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    games, texts = (
        in_season(read_games(folder / "games.json"), season),
        read_lines(folder / "texts.txt"),
    )
    for number, (game, text) in enumerate(zip(games, texts, strict=True), 1):
        if number % 3 not in PARTS[part]:
            continue
        tokens = list(re.finditer(r"\S+", text))
        mistakes = [
            Mistake(
                tokens[int(row["DOC_TOKEN_START"]) - 1].start(),
                tokens[int(row["DOC_TOKEN_END"]) - 1].end(),
                row["TYPE"],
                row["CORRECTION"],
            )
            for row in rows
            if row["TEXT_ID"] == f"S{number:03}.txt"
        ]
        yield Case(game, text, mistakes)


def matched(case: Case) -> Iterator[tuple[Claim, Mistake | None]]:
    """Each contradicted claim, with the first mistake that it overlaps and no other has taken."""
    free = sorted(case.mistakes)
    for claim in claims_in(case.game, case.text):
        if claim.verdict == "contradicted":
            mistake = next((m for m in free if m.start < claim.end and claim.start < m.end), None)
            if mistake:
                free.remove(mistake)
            yield claim, mistake


def evaluate(cases: Sequence[Case]) -> dict[str, tuple[int, int]]:
    """Each figure as a count, and the count that it is a share of."""
    marked = Counter(mistake.kind for case in cases for mistake in case.mistakes)
    found: Counter[str] = Counter()
    reported = 0
    fixes = []
    for case in cases:
        for claim, mistake in matched(case):
            reported += 1
            if mistake is None:
                continue
            found[mistake.kind] += 1
            ours, theirs = correction(case.game, case.text, claim), _number(mistake.correction)
            if mistake.kind == "NUMBER" and ours is not None and theirs is not None:
                fixes.append(_number(ours) == theirs)
    return {
        "precision": (found.total(), reported),
        "recall": (found.total(), marked.total()),
        **{f"recall, {kind}": (found[kind], count) for kind, count in marked.most_common()},
        "NUMBER fixes as the annotators'": (sum(fixes), len(fixes)),
    }


def _number(text: str) -> int | None:
    word = text.strip().lower().replace(" - ", "-")
    if word in ORDINALS:
        return ORDINALS.index(word) + 1
    return {"no": 0, "a": 1, "an": 1}.get(word, parse_number(word))


class Planted(NamedTuple):
    text: str
    start: int
    true: int


def plant(game: Game, rng: Random, of_the_table: bool) -> Planted | None:
    """A recap with one number moved by 1 to 5. The checker has no say in which."""
    text = game.summary or ""
    found = list(_NUMBER.finditer(text))
    rng.shuffle(found)
    number = next((n for n in found if not of_the_table or _is_in_the_table(game, n)), None)
    if number is None:
        return None
    true = parse_number(number[0]) or 0
    wrong = rng.choice([n for n in range(max(1, true - 5), true + 6) if n != true])
    written = str(wrong) if number[0].isdigit() else in_words(wrong).replace("-", " - ")
    return Planted(text[: number.start()] + written + text[number.end() :], number.start(), true)


def _is_in_the_table(game: Game, number: re.Match[str]) -> bool:
    """Whether some row has it in the column that its noun names, or has the pair that it is in."""
    rows = [
        {k.partition("-")[2]: v for k, v in r.stats.items()} for r in (*game.teams, *game.players)
    ]
    if noun := _COUNT.match(number.string, number.end()):
        column, value = _COLUMNS[noun[1]], parse_number(number[0])
        cells = (cell for row in rows for cell in row.items())
        return any(name.removesuffix("V").endswith(column) and v == value for name, v in cells)
    pairs = [{row.get(one), row.get(other)} for row in rows for one, other in _ROW_PAIRS]
    pairs += [{rows[0][name], rows[1].get(name)} for name in rows[0]]
    return any(
        number.start() in (pair.start(1), pair.start(2)) and set(map(int, pair.groups())) in pairs
        for pair in _PAIR.finditer(number.string)
    )


def large_changes(game: Game, text: str) -> list[str]:
    """What a fix does to a text: each number moved by more than 2, and each sentence cut."""
    fixed = fix_text(game, text, claims_in=claims_in)
    before, after = (
        [" ".join(token.text for token in each) for each in sentences(tokenize(version))]
        for version in (text, fixed)
    )
    changes = []
    for old in before if fixed != text else ():
        alike = [old] if old in after else get_close_matches(old, after, 1, cutoff=0.75)
        if not alike or (alike != [old] and alike[0] in before):
            changes.append(f"cut: {old}")
            continue
        words = old.split(), alike[0].split()
        for _, i, j, k, m in SequenceMatcher(None, *words, autojunk=False).get_opcodes():
            values = [
                [n for n in map(_number, w) if n is not None]
                for w in (words[0][i:j], words[1][k:m])
            ]
            moves = [(a, b) for a, b in zip(*values, strict=False) if abs(a - b) > 2]
            changes += [f"{a} to {b}: {old}" for a, b in moves]
    return changes


def _print_recaps(games: Sequence[Game], show: bool) -> None:
    changes = [change for game in games for change in large_changes(game, game.summary or "")]
    cuts = sum(change.startswith("cut") for change in changes)
    print(
        f"  {100 * len(changes) / len(games):.1f} large changes in 100 recaps:"
        f" {len(changes) - cuts} numbers and {cuts} sentences in {len(games)}"
    )
    print(*(f"    {change}\n" for change in changes if show), sep="", end="")
    for name, of_the_table in (("a number of the table", True), ("any number", False)):
        rng, tally = Random(0), Counter[str]()
        for game in games:
            if planted := plant(game, rng, of_the_table):
                claims = claims_in(game, planted.text)
                hit = [
                    c for c in claims if c.verdict == "contradicted" and c.start == planted.start
                ]
                restored = any(claim.sure and claim.expected == planted.true for claim in hit)
                tally.update(planted=1, caught=bool(hit), restored=restored)
        print(
            f"  planted in {name}: {tally['caught']} of {tally['planted']} caught,"
            f" {tally['restored']} surely and with the original as the correction"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*PARTS, "outputs", *RECAPS]
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(known)}. Default: each.")
    parser.add_argument("--show", action="store_true", help="Print each large change to a recap.")
    parser.add_argument("--season", nargs="+", type=Path, default=[], help="Files of games.")
    arguments = parser.parse_args()
    season = season_files(arguments.season)
    parts = arguments.parts or known
    if unknown := set(parts).difference(known):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "FLAP_TEST_DATA" not in os.environ:
        parser.error("set FLAP_TEST_DATA to the folder that has errors/ and the RotoWire sets")
    data = Path(os.environ["FLAP_TEST_DATA"])
    for part in parts:
        print(part)
        if part == "outputs":
            _print_outputs(data / "rotowire", season)
            continue
        if part in RECAPS:
            games = read_games(data / "rotowire-large/train.json.gz")
            by_date = sorted(games, key=lambda game: str(game.day))
            _print_recaps(in_season(by_date[RECAPS[part]], season), arguments.show)
            continue
        for name, (count, total) in evaluate(
            list(read_cases(data / "errors", part, season))
        ).items():
            print(f"  {name:<32} {count / max(total, 1):.3f}  {count} of {total}")


def _print_outputs(folder: Path, season: Sequence[Path]) -> None:
    games = in_season(read_games(folder / "test.json"), season)
    systems = {path.stem: read_lines(path) for path in sorted(folder.glob("outputs/*.txt"))}
    for name, texts in {"references": [game.summary or "" for game in games], **systems}.items():
        start = time.process_time()
        counts = [
            sum(c.verdict == "contradicted" for c in own) for own in map(claims_in, games, texts)
        ]
        seconds = time.process_time() - start
        print(
            f"  {name:<14} {sum(counts) / len(counts):5.2f} contradicted a summary, some in"
            f" {sum(map(bool, counts))} of {len(counts)}, {seconds:.1f} s of CPU"
        )


if __name__ == "__main__":
    main()

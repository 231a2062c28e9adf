"""Measure the checker on real data: `FLAP_TEST_DATA=DIR python benchmarks/checker.py`.

DIR/errors has `games.json`, `texts.txt` and `gsml.csv`: the mistakes that the annotators of Thomson
and Reiter's accuracy shared task (INLG 2021) marked. DIR/rotowire has RotoWire's `test.json`, and
released systems' summaries in `outputs/`.
"""

import argparse
import csv
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from flap.facts.claims import Claim, count_contradicted, extract_claims
from flap.facts.fixing import correction
from flap.facts.numbers import ORDINALS, parse_number
from flap.files.text import read_lines
from flap.games.game import Game
from flap.games.reading import read_games

# Every third text was kept aside while the rules were written.
PARTS = {"development": (1, 2), "held-out": (0,), "all": (0, 1, 2)}


class Mistake(NamedTuple):
    start: int
    end: int
    kind: str
    correction: str


class Case(NamedTuple):
    game: Game
    text: str
    mistakes: list[Mistake]


def read_cases(folder: Path, part: str) -> Iterator[Case]:
    with (folder / "gsml.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    games, texts = read_games(folder / "games.json"), read_lines(folder / "texts.txt")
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
    for claim in extract_claims(case.game, case.text):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}, outputs. Default: each.")
    parts = parser.parse_args().parts or [*PARTS, "outputs"]
    if unknown := set(parts).difference(PARTS, ["outputs"]):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "FLAP_TEST_DATA" not in os.environ:
        parser.error("set FLAP_TEST_DATA to the folder that has errors/ and rotowire/")
    data = Path(os.environ["FLAP_TEST_DATA"])
    for part in parts:
        print(part)
        if part == "outputs":
            _print_outputs(data / "rotowire")
            continue
        for name, (count, total) in evaluate(list(read_cases(data / "errors", part))).items():
            print(f"  {name:<32} {count / max(total, 1):.3f}  {count} of {total}")


def _print_outputs(folder: Path) -> None:
    games = read_games(folder / "test.json")
    systems = {path.stem: read_lines(path) for path in sorted(folder.glob("outputs/*.txt"))}
    for name, texts in {"references": [game.summary or "" for game in games], **systems}.items():
        start = time.process_time()
        counts = list(map(count_contradicted, games, texts))
        seconds = time.process_time() - start
        print(
            f"  {name:<14} {sum(counts) / len(counts):5.2f} contradicted a summary, some in"
            f" {sum(map(bool, counts))} of {len(counts)}, {seconds:.1f} s of CPU"
        )


if __name__ == "__main__":
    main()

"""The score of a match, such as 3-1."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from flap.tables.check import wording
from flap.tables.check.claims import Edit, TableClaim, claim_of
from flap.tables.check.index import TableIndex
from flap.tables.check.numbers import Number
from flap.tables.check.sentences import Sentence
from flap.tables.table import Cell
from flap.tables.values import SCORE

_GOALS = re.compile(r"goal|score|point|pts|runs|^(?:ft)?[ha]g$|^g[fa]$", re.IGNORECASE)
_RESULT = re.compile(
    r"\b(?:(?P<lost>lost|fell|(?:were|was) (?:beaten|defeated)|went down)"
    r"|beat|won|defeated|edged|thrashed)\b"
)
_NO_FINAL_SCORE = re.compile(r"(?<!full.)time$|kick|half|^ht$", re.IGNORECASE)
_NOT_FINAL = re.compile(r"half|interval|break|\bled\b|\blead|trail|aggregate|penalt|\bup\b", re.I)
_OUTCOME = re.compile(r" (?:\w+ )?(?:win|victory|defeat|loss|draw)\b")
_AFTER_A_SCORE = re.compile(r"\s*(?:$|[.!]|(?:at|against|to|in|on|over|with|away)\b)")


class _Match(NamedTuple):
    score: tuple[int, int]
    """In the table's order."""
    ours: tuple[int, int]
    """With the goals of the team that is named first in front."""
    cells: Sequence[Cell]
    teams_named: int


def score_claims(sentence: Sentence) -> Iterator[TableClaim]:
    """One claim for both numbers of each score, if the table has scores for the rows named."""
    for first, second in pairwise(sentence.numbers):
        written = SCORE.fullmatch(sentence.text, first.start, second.end)
        if written and (claim := _judged(sentence, first, second)):
            yield claim


def _judged(sentence: Sentence, first: Number, second: Number) -> TableClaim | None:
    index = sentence.index
    start, end = sentence.clause(first.start)
    own = [m for m in sentence.row_mentions if start <= m.start < end]
    mentions = own if len(own) > 1 else list(sentence.row_mentions)
    names = [cell for mention in mentions for cell in sentence.name_cells(mention)]
    rows = sorted(sentence.rows(mentions))
    matches = [match for row in rows if (match := _in_a_row(index, row, names))]
    matches = matches or _in_a_column(index, names)
    claims = [_against(sentence, first, second, match) for match in matches]
    if right := [claim for claim in claims if claim.verdict == "supported"]:
        return right[0]
    if len(claims) == 1 and not sentence.says(_NOT_FINAL):
        return claims[0]
    written = sentence.text[first.start : second.end]
    if not claims and re.search(rf"(?<!\d){re.escape(written)}(?!\d)", index.table.title):
        claim = claim_of(index, first, "supported", note="In the title.")
    elif claims or (index.sides and not rows) or _is_a_result(sentence, first, second):
        claim = claim_of(index, first, "unverifiable")
    else:
        return None
    return replace(claim, end=second.end, value=written)


def _is_a_result(sentence: Sentence, first: Number, second: Number) -> bool:
    """Unlike the range in "lost 2-3 kilos"."""
    start, end = sentence.clause(first.start)
    has_a_verb = _RESULT.search(sentence.text, start, first.start)
    return bool(
        _OUTCOME.match(sentence.text, second.end)
        or (has_a_verb and _AFTER_A_SCORE.match(sentence.text, second.end, end))
    )


def _against(sentence: Sentence, first: Number, second: Number, match: _Match) -> TableClaim:
    said, ours = (int(first.value), int(second.value)), match.ours
    start, end = sentence.clause(first.start)
    result = _RESULT.search(sentence.text, start, end)
    fair = {match.score, ours}
    if result or not match.teams_named or _OUTCOME.search(sentence.text, start, end):
        fair.add((max(ours), min(ours)))
    margin = (ours[0] - ours[1]) * (-1 if result and result["lost"] else 1)
    is_upset = bool(result and match.teams_named) and margin <= 0
    is_right = said in fair and not is_upset
    claim = claim_of(
        sentence.index, first, "supported" if is_right else "contradicted", match.cells
    )
    words = sentence.text[first.end : second.start].join(map(str, ours))
    is_certain = match.teams_named == 2 and not sentence.says(wording.INDIRECT)
    return replace(
        claim,
        end=second.end,
        attribute=claim.attribute if len(match.cells) == 1 else "Score",
        value="{}-{}".format(*said),
        expected="{}-{}".format(*(said if is_right else ours)),
        sure=is_right or is_certain,
        note="The match had another result." if is_upset else "",
        correction=None if is_right or is_upset else Edit(first.start, second.end, words),
    )


def _in_a_row(index: TableIndex, row: int, names: Sequence[Cell]) -> _Match | None:
    if not (found := _score(index, row)):
        return None
    score, cells = found
    named = [cell.column for cell in names if cell.row == row and cell.column in index.sides]
    is_away = bool(named) and named[0] == index.sides[1]
    return _Match(score, (score[1], score[0]) if is_away else score, cells, len(set(named)))


def _in_a_column(index: TableIndex, names: Sequence[Cell]) -> list[_Match]:
    """A table of one match, with a row for each team."""
    columns = [c for c in index.columns if _GOALS.search(index.table.header[c])]
    cells = index.in_column[columns[0]] if columns else []
    if len(index.table.rows) != 2 or len(cells) != 2 or index.row_times:
        return []
    score = (int(index.size(cells[0])), int(index.size(cells[1])))
    ours = (score[1], score[0]) if names and names[0].row == 1 else score
    return [_Match(score, ours, cells, len({cell.row for cell in names}))]


def _score(index: TableIndex, row: int) -> tuple[tuple[int, int], list[Cell]] | None:
    for column, text in enumerate(index.table.rows[row]):
        is_time = _NO_FINAL_SCORE.search(index.table.header[column])
        if column not in index.name_columns and not is_time and (match := SCORE.fullmatch(text)):
            return (int(match[1]), int(match[2])), [Cell(row, column)]
    columns = [c for c in index.columns if _GOALS.search(index.table.header[c])][:2]
    cells = [cell for column in columns if (cell := Cell(row, column)) in index.values]
    if len(cells) < 2 or not index.sides:
        return None
    if index.owner(cells[0].column) == index.sides[1]:
        cells.reverse()
    return (int(index.size(cells[0])), int(index.size(cells[1]))), cells

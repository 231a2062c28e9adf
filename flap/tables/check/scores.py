"""The score of a match, such as 3-1."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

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
_NOT_FINAL = re.compile(r"half|interval|break|\bled\b|\blead|trail|aggregate|penalt|\bup\b", re.I)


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
    rows = sorted(sentence.rows(mentions))
    said = (int(first.value), int(second.value))
    result = _RESULT.search(sentence.text, start, end)
    claims = []
    for row in rows:
        if not (found := _score(index, row)):
            continue
        score, cells = found
        named = [c.column for m in mentions for c in sentence.name_cells(m) if c.row == row]
        named = [column for column in named if column in index.sides]
        ours = score[::-1] if named and named[0] == index.sides[1] else score
        fair = {score, ours, (max(score), min(score))} if not named or result else {score, ours}
        if re.search(r"\b(?:win|victory|defeat|loss)\b", sentence.text[start:end]):
            fair.add((max(score), min(score)))
        is_upset = bool(named and result) and (
            ours[0] >= ours[1] if result and result["lost"] else ours[0] <= ours[1]
        )
        is_right = said in fair and not is_upset
        claim = claim_of(index, first, "supported" if is_right else "contradicted", cells)
        expected = said if is_right else ours
        dash = sentence.text[first.end : second.start]
        claims.append(
            replace(
                claim,
                end=second.end,
                attribute=claim.attribute if len(cells) == 1 else "Score",
                value="{}-{}".format(*said),
                expected="{}-{}".format(*expected),
                sure=is_right or (len(set(named)) == 2 and not sentence.says(wording.INDIRECT)),
                note="The match had another result." if is_upset else "",
                correction=None
                if is_right or is_upset
                else Edit(first.start, second.end, dash.join(map(str, ours))),
            )
        )
    if right := [claim for claim in claims if claim.verdict == "supported"]:
        return right[0]
    if len(claims) == 1 and not sentence.says(_NOT_FINAL):
        return claims[0]
    if claims or (index.sides and not rows):
        unknown = claim_of(index, first, "unverifiable")
        return replace(unknown, end=second.end, value="{}-{}".format(*said))
    return None


def _score(index: TableIndex, row: int) -> tuple[tuple[int, int], list[Cell]] | None:
    for column, text in enumerate(index.table.rows[row]):
        is_time = re.search(r"time$|kick|half|^ht$", index.table.header[column], re.IGNORECASE)
        is_time = is_time and not index.table.header[column].lower().startswith("full")
        if column not in index.name_columns and not is_time and (match := SCORE.fullmatch(text)):
            return (int(match[1]), int(match[2])), [Cell(row, column)]
    columns = [c for c in index.columns if _GOALS.search(index.table.header[c])][:2]
    cells = [cell for column in columns if (cell := Cell(row, column)) in index.values]
    if len(cells) < 2 or not index.sides:
        return None
    if index.owner(cells[0].column) == index.sides[1]:
        cells.reverse()
    return (int(index.size(cells[0])), int(index.size(cells[1]))), cells

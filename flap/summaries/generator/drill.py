"""The reading drill: given a row's name and a column's key, write the number.

    Omar Vellowe [PLAYER-REB] 7 [PLAYER-PTS] 31 ...

A summary has few numbers among many words, so on its own it teaches look-up slowly.
"""

from random import Random

from flap.models.seq2seq.model import IGNORED_LABEL
from flap.summaries.generator.parts import Part
from flap.summaries.generator.table import Table, TableEncoder
from flap.summaries.generator.vocabulary import key_token

_CELLS_A_LINE = 8


def drill_lines(
    encoder: TableEncoder, table: Table, cells: int, start: int, rng: Random
) -> list[Part]:
    """Lines for at most `cells` numbers, each from another row. Only the numbers are labelled."""
    rows = [row for row in table.rows if row.stats]
    lines = []
    for row in rng.sample(rows, len(rows)):
        if not cells:
            break
        ids = [start, *encoder.pieces(row.name)]
        labels = [IGNORED_LABEL] * len(ids)
        for key in rng.sample(list(row.stats), min(_CELLS_A_LINE, cells, len(row.stats))):
            number = encoder.pieces(str(row.stats[key]))
            ids += [encoder.token(key_token(key)), *number]
            labels += [IGNORED_LABEL, *number]
            cells -= 1
        lines.append(Part(ids[:-1], labels[1:]))
    return lines

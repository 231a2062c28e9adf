"""Whether the table bears out a sentence that compares the teams, or ranks a player.

A small model can't compare two numbers. So it only learns comparisons that favour the winner, and
one that the table doesn't bear out is left unsaid.
"""

from collections.abc import Sequence

from flap.summaries.cells import wording
from flap.summaries.cells.references import PLAYERS, TEAM_CELLS, Cast, rank_of

_NOT_COMPARED = ("PTS", "WINS", "LOSSES")
_FEWER_IS_BETTER = ("TOV",)


def holds(cast: Cast, words: Sequence[str]) -> bool:
    players = [word for word in words if word in PLAYERS]
    if len(players) == 1 and not _fits_player(players[0], " ".join(words)):
        return False
    if "<W:PTS>" in words and not _winner_did_better(cast, "PTS"):  # A tie has no winner.
        return False
    columns = {word[3:-1] for word in words if word in TEAM_CELLS}.difference(_NOT_COMPARED)
    if not columns or not wording.JUDGES.search(" ".join(words)):
        return True
    return all(_winner_did_better(cast, column) for column in columns)


def _fits_player(player: str, sentence: str) -> bool:
    places = {place for place, words in enumerate(wording.PLACES) if words.search(sentence)}
    return places <= {rank_of(player)} and set(wording.HIS_TEAM.findall(sentence)) <= {player[1]}


def _winner_did_better(cast: Cast, column: str) -> bool:
    winner, loser = (cast.team_cells.get(f"<{side}:{column}>") for side in "WL")
    if winner is None or loser is None:
        return False
    return winner.value < loser.value if column in _FEWER_IS_BETTER else winner.value > loser.value

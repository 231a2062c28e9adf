import re
from random import Random

from flap.facts.claims import extract_claims
from flap.facts.tokens import split_words
from flap.games.recaps import write_recap
from flap.games.simulator import simulate

GAMES = simulate({"games": 120}, seed=2)["games"]


def test_every_number_is_a_claim_that_the_table_supports():
    for game in GAMES:
        claims = extract_claims(game, game.summary)
        assert {claim.verdict for claim in claims} == {"supported"}, game.summary
        numbers = {match.start() for match in re.finditer(r"\b\d+\b", game.summary)}
        assert numbers <= {claim.start for claim in claims}, game.summary


def test_what_is_said_in_words_is_true():
    for game in GAMES:
        winner, loser = game.teams
        assert game.day.strftime("%A") in game.summary
        assert ("on the road" if winner.home else "at home") not in game.summary
        if "out-rebounded" in game.summary:
            assert winner.stats["TEAM-REB"] > loser.stats["TEAM-REB"]
        for player in game.players:
            if re.search(rf"{player.name} [^.]* off the bench", game.summary):
                assert player.position is None
            if re.search(rf"{player.name} (led|paced)", game.summary):
                assert player in (game.roster(winner)[0], game.roster(loser)[0])


def test_recaps_are_short_and_grammatical():
    for game in GAMES:
        assert 90 <= len(split_words(game.summary)) <= 130
        assert not re.search(r"\b1 (point|rebound|assist|steal|block|turnover)s", game.summary)


def test_one_game_can_be_told_with_different_facts():
    recaps = (write_recap(GAMES[0], Random(seed)) for seed in range(10))
    assert len({tuple(re.findall(r"\d+", recap)) for recap in recaps}) > 3

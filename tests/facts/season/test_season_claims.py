"""The league is in conftest.py. The Herons have gone LWLWWW, and the Foxes WWWL."""

import re
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from flap.facts.claims import extract_claims
from flap.facts.season import describe_season_claim, with_season
from flap.games.season import Season

# Each claim is in brackets: [true], [false>its correction], [false>] or [unverifiable?].
# A ~ marks a contradiction that no fix may touch.
NEXT_GAMES = [
    "The Herons will [visit] the [Stags] on [Sunday].",
    "The Herons will [host>visit] the [Cindervale Otters>Port Quillon Stags] on [Monday>Sunday].",
    "The Herons head to [Port Quillon] on [Sunday], while the Foxes [host>visit] [Eskerby].",
    "On deck for Alderport is a [home>road] matchup with the [Stags] on [Sunday].",
    "The Foxes' next game is [at home>on the road] against the [Foxes>Ravens] on [Saturday].",
    "On [Sunday], the Herons will face the [Stags] in [Eskerby>Port Quillon].",
    "The Herons will [host] the [Otters] on [Tuesday].",
    "Up next, the Herons play the [Otters>~Stags] on [Tuesday>~Sunday].",
    "The Herons will [visit] the [Stags] on [Sunday] before hosting the Otters on Tuesday.",
    "The Foxes played well. They will face the [Stags] on [Sunday].",
    "The Herons played well. They will face the [Ravens>~Stags] on [Sunday].",
    "The Foxes will face the [Stags>~Ravens] on [Sunday>~Saturday].",
    "The Herons will play the [Foxes?] again in March.",
    "The Foxes [visit] the [Ravens] in L.A. The Herons will face the [Stags] on [Sunday].",
    "The Foxes will rest, while the Herons, who got a scare Monday, [visit] the [Stags] [Sunday].",
    "The Stags will be in town on Wednesday to visit the Foxes.",
    "The Foxes will try to forget Friday's loss when they [visit] the [Ravens] on [Saturday].",
]
EARLIER_GAMES = [
    "The Herons were coming off a [103]-[97] [win] over the [Otters] on [Thursday].",
    "The Herons were coming off a [103]-[99>97] [win] over the [Otters] on [Monday>Thursday].",
    "The Herons were coming off a [loss>~] to the [Stags>~Otters].",
    "The Herons still rue their [loss] to the [Ravens].",
]
FORM = [
    "The Herons have now won [three] straight.",
    "The Herons have now won [five>3] games in a row.",
    "The Herons have [lost>won] three straight.",
    "The Foxes have lost [four>] straight.",
    "The Herons earned their [fourth>third] straight win.",
    "The Herons earned their [4th>3rd] straight win.",
    "The loss snapped a [three]-game winning streak.",
    "The loss snapped a [six>~3]-game winning streak.",
    "The Foxes checked into Friday as winners of [three] straight.",
    "The Herons were looking to snap a [five>~]-game losing streak.",
    "The Herons have won [four] straight road games.",
    "The Herons will look for their [fourth] straight win.",
    "The Herons have won [nine?] straight against the Foxes.",
    "The Herons have won [nine?] straight season openers.",
    "With Ames starting, the Herons have won [nine?] straight.",
    "The Otters, who have won nine straight, are in first place.",
    '"We have won [nine?] straight," Ames said of the Herons.',
    "The Herons have now won [four] of their last five games.",
    "The Herons have now won [three>4] of their last five games.",
    "The Herons have now [lost>won] four of their last five.",
    "The Herons had won [three] of their previous five.",
    "The Herons are [4]-[2>1] in their last five games.",
    "The Foxes have won three of their last [ten>~] games.",
    "The Herons are [4]-[0] on the road.",
]
PLAYERS = [
    "Ames is averaging [22.3] points and [12] rebounds over his last three games.",
    "Ames is averaging [22.5>22.3] points and [15>12] rebounds over his last three games.",
    "Ames was averaging [18] points over his last three games.",
    "Ames is averaging [20] points this season.",
    "Ames is averaging [19.4] points per game this season.",
    "Ames is averaging [21>20] points on the year.",
    "Ames is averaging over [25>] points on the year.",
    "Ames is averaging [30?] points in road wins this season.",
    "Ames is averaging [30?] points over his last three games in Brinemouth.",
    "Ames is averaging [30?] points since the trade.",
    "Ames is averaging [20] points in January.",
    "Over his last three games, Ames is averaging [30>22] points.",
    "Ames was hot in his last two games, despite averaging [20] points so far this year.",
    "Ames has combined for [47] points and [30>26] rebounds over his last two games.",
    "Ames has combined for [50>47] points in his last two games.",
    "Ames has had a good stretch of two games, averaging [24] points over that span.",
    "Ames is shooting [57.5] percent from the field over his last two games.",
    "Ames and Crane starred. Ames sat late, and he is averaging [20] points this season.",
    "Crane set up Ames all night. He is averaging [20] points this season.",
    "The Herons are averaging [98] points per game this season.",
    "The Herons are allowing [90>95] points per game this season.",
    "Ames had his [third] straight double-double, a stretch in which he is averaging [22] points.",
    "Ames had his [fifth>fourth] double-double of the season.",
    "Ames had his [fourth] double-double in his last five games.",
    "Ames has scored at least 20 points in [three] straight games.",
    "Ames has scored at least 20 points in [four>~3] of his last five games.",
    "Ames had a [season-high] 14 rebounds.",
    "Ames had a [season-high>] 22 points.",
    "Ames had a [career-high>] 22 points and a [career-high?] 14 rebounds.",
    "Ames had a [season-worst] five turnovers.",
    "Ames came close to a season-high with 22 points.",
]
SCHEDULE = [
    "The Herons were on the second night of a [back-to-back].",
    "The Foxes will play the second game of a [back-to-back] on Saturday.",
    "The Herons will play the second game of a [back-to-back>~] on Sunday.",
    "The Herons won the [third] game of their [four]-game road trip.",
    "The Herons are on a [six>~4]-game road trip.",
]
MARKED = NEXT_GAMES + EARLIER_GAMES + FORM + PLAYERS + SCHEDULE
_MARK = re.compile(r"\[(([^]>?]+)[^]]*)\]")


def plain(marked):
    return _MARK.sub(r"\2", marked)


def mark(words, claim):
    if claim.verdict == "contradicted":
        return (
            f"{words}>{'' if claim.sure else '~'}{'' if claim.expected is None else claim.expected}"
        )
    return words + "?" * (claim.verdict == "unverifiable")


@pytest.mark.parametrize("marked", MARKED)
def test_verdicts(check, marked):
    found = [mark(*each) for each in check(plain(marked))]
    assert found == [whole for whole, _ in _MARK.findall(marked)]


@pytest.mark.parametrize("marked", [each for each in MARKED if re.search(r">[^]~]", each)])
def test_the_expected_words_make_the_text_true(check, marked):
    fixed = plain(re.sub(r"\[[^]>]+>([^]~]+)\]", r"\1", marked))
    assert {claim.verdict for _, claim in check(fixed)} == {"supported"}


@pytest.mark.parametrize(
    ("missing", "sentence"),
    [
        (10, "The Herons will host the Ravens on Monday."),
        (6, "The Herons have now won five straight."),
        (4, "The Herons have now won two of their last five games."),
        (7, "The Herons were coming off a win over the Stags on Monday."),
        (2, "Ames is averaging 30 points this season."),
        (6, "Ames has combined for 99 points over his last three games."),
        (2, "Ames had his ninth double-double of the season."),
    ],
)
def test_a_gap_makes_a_claim_unverifiable(check, league, missing, sentence):
    assert "contradicted" in {claim.verdict for _, claim in check(sentence)}
    claims = [claim for _, claim in check(sentence, league[:missing] + league[missing + 1 :])]
    assert {claim.verdict for claim in claims} == {"unverifiable"}
    assert all("lack a game" in claim.note for claim in claims)


def test_a_gap_further_back_does_no_harm(check, league):
    ((_, claim),) = check("The Herons have now won five straight.", league[1:])
    assert (claim.verdict, claim.expected) == ("contradicted", 3)


def test_with_a_gap_a_high_can_be_beaten_but_not_confirmed(check, league):
    found = check("Ames had a season-high 22 points and a season-high 14 rebounds.", league[1:])
    assert [claim.verdict for _, claim in found] == ["contradicted", "unverifiable"]


def test_a_claim_has_its_games_and_its_sentence(check):
    ((_, claim),) = check("Ames is averaging 30 points over his last two games.")
    assert claim.evidence == (
        "Thu 2031-01-16, against the Otters: points 25",
        "Fri 2031-01-17, against the Foxes: points 22",
    )
    assert describe_season_claim(claim) == (
        "Tom Ames, average points in the last 2 games: the text says 30, but the season gives 24."
    )


def test_an_inferred_team_is_said_to_be(check):
    (_, claim), _ = check("The Foxes played well. They will face the Stags on Sunday.")
    assert (claim.entity, claim.note) == ("Herons", "It is inferred that this is said of Herons.")


def test_every_claim_can_be_worded(check):
    for marked in MARKED:
        for _, claim in check(plain(marked)):
            assert not re.search(r"[A-Z]{3}|_", describe_season_claim(claim))


def test_claims_are_in_order_and_those_on_this_game_stay(league, tonight):
    text = "Ames had 23 points. " + " ".join(map(plain, MARKED))
    own = extract_claims(tonight, text)
    claims = with_season(tonight, text, own, Season(league).around(tonight))
    assert claims[0] == own[0]
    assert all(first.end <= second.start for first, second in pairwise(claims))
    assert with_season(tonight, text, own, None) == own


def replayed(games, first, rng):
    """The same schedule, with other results from a game on, and the records that follow."""
    records, changed = {}, []
    for index, game in enumerate(games):
        if index >= first:
            points = rng.sample(range(70, 130), 2)
            teams = []
            for team, scored in zip((game.home, game.visitor), points, strict=True):
                column = "TEAM-WINS" if scored == max(points) else "TEAM-LOSSES"
                stats = records[team.name] | {"TEAM-PTS": scored}
                teams.append(replace(team, stats=stats | {column: stats[column] + 1}))
            players = tuple(
                replace(player, stats={column: rng.randrange(50) for column in player.stats})
                for player in game.players
            )
            game = replace(game, home=teams[0], visitor=teams[1], players=players)
        records |= {team.name: dict(team.stats) for team in game.teams}
        changed.append(game)
    return changed


@pytest.mark.parametrize("seed", range(8))
def test_no_later_result_changes_any_verdict(check, league, tonight, seed):
    rng = Random(seed)
    text = " ".join(map(plain, rng.sample(MARKED, 40)))
    missing = rng.sample(range(len(league)), seed % 3)

    def verdicts(games):
        return check(text, [game for index, game in enumerate(games) if index not in missing])

    assert verdicts(replayed(league, league.index(tonight) + 1, rng)) == verdicts(league)
    assert verdicts(replayed(league, 4, rng)) != verdicts(league)

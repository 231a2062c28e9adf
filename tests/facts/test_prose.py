"""Sentences as people write them, where a careless reading spoils a true text."""

import dataclasses

import pytest

from flap.facts.claims import extract_claims
from flap.facts.extract.statements import stated_claims
from flap.facts.fixing import fix_text


def contradicted(game, text):
    claims = extract_claims(game, text)
    return [text[claim.start : claim.end] for claim in claims if claim.verdict == "contradicted"]


@pytest.mark.parametrize(
    "text",
    [
        "Ames had 28 points and four rebounds to lead the Hawks to a {}-89 victory over the Magic.",
        "Bexley grabbed 12 rebounds as the Hawks beat the Magic {}-89.",
        "Lunt had 13 boards, but the Magic lost {}-89.",
        "Ames dealt 11 assists in a {}-89 win.",
        "Ames had 11 assists and the Hawks won, {}-89.",
        "Bexley had five offensive rebounds as the Hawks beat the Magic {}-89.",
        "The Hawks owned the glass and beat the Magic {} to 89.",
        "The Hawks out-rebounded the Magic and won {}-89.",
        "The Hawks won {}-89 behind strong rebounding.",
    ],
)
def test_a_score_beside_another_statistic_is_the_score(game, text):
    true, false = text.format(101), text.format(107)
    assert contradicted(game, true) == []
    assert fix_text(game, false) == true


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("Bexley had 12 rebounds as the Hawks out-rebounded the Magic {}-36.", 41),
        ("The Hawks beat the Magic {}-36 on the boards.", 41),
        ("The Hawks won the rebounding battle, {}-36.", 41),
        ("Ames had 11 assists, and the Hawks led {}-47 at halftime.", 54),
    ],
)
def test_other_pairs_keep_their_meaning(game, text, true):
    assert fix_text(game, text.format(true + 3)) == text.format(true)


def test_a_low_score_is_a_score_too(game):
    home, visitor = (
        dataclasses.replace(team, stats={"TEAM-PTS": points, "TEAM-REB": points - 20})
        for team, points in ((game.home, 48), (game.visitor, 42))
    )
    youth = dataclasses.replace(game, home=home, visitor=visitor)
    text = "The Hawks owned the boards and beat the Magic {}-42."
    assert fix_text(youth, text.format(50)) == text.format(48)


@pytest.mark.parametrize(
    "text",
    [
        "Bexley had 12 rebounds as the Hawks won 101-89.",
        "Bexley had 12 rebounds in a 101-89 win.",
        "Lunt had 13 boards in an 89-101 loss.",
        "Ames dealt 11 assists in Atlanta's 101-89 victory.",
        "The Hawks owned the glass and beat the Magic 101-89.",
        "Hawks 101, Magic 89",
        "The Hawks improved to 20-9 with the win.",
        "The Hawks forced 17 turnovers and had a five-rebound edge.",
        "Ames had 28 points. Bexly added 21 points.",
        "Ames shot 10/19 from the field.",
    ],
)
def test_the_scorer_reads_what_the_checker_reads(game, text):
    stated = {(c.start, c.entity, c.attribute, c.verdict) for c in stated_claims(game, text)}
    checked = {(c.start, c.entity, c.attribute, c.verdict) for c in extract_claims(game, text)}
    assert stated <= checked
    assert {verdict for *_, verdict in stated} == {"supported"}


@pytest.mark.parametrize(
    "text",
    [
        "Ames had 28 points. Kowalski added 12 points and nine rebounds.",
        "Ames had 28 points. Bexly added 21 points.",
        "Ames (28), Bexley (21) and Innes (18) led the Hawks.",
        "Ames had 28 points, two days after scoring 12 points with nine rebounds.",
        "Ames passed 1,000 points for his career.",
        "Ames sat for 10 minutes with foul trouble.",
        "The Hawks took revenge on the Magic, who beat the Hawks 110-99 in October.",
        '"We were tired. Ames had 40 points on us," Dunmore said.',
        "Ames led the Hawks past the Magic.",
        "Hawks 101, Magic 89",
    ],
)
def test_true_prose_is_left_alone(game, text):
    assert contradicted(game, text) == []


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Ames had 28 points. Bexly added 28 points.", ["28"]),
        ("The Magic rallied past the Hawks.", ["rallied past"]),
        ("Dunmore lifted the Magic over the Hawks.", ["over"]),
        ("Final: Hawks 110, Magic 89.", ["110"]),
        ("Crane (11) and Jory (9) led the Hawks.", ["led"]),
        ('"Ames had 40 points."', ["40"]),
        ('"We were tired," said Dunmore, who had 40 points.', ["40"]),
        ("The Hawks, who played at home, beat the Magic 110-89 this December.", ["110"]),
    ],
)
def test_false_prose_is_caught(game, text, wrong):
    assert contradicted(game, text) == wrong


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (
            "The Magic beat the Hawks 101-89 to improve to 11-18.",
            "The Magic lost to the Hawks 101-89 to fall to 11-18.",
        ),
        (
            "The Hawks lost to the Magic and fell to 20-9.",
            "The Hawks defeated the Magic and improved to 20-9.",
        ),
    ],
)
def test_a_corrected_result_takes_the_record_with_it(game, text, fixed):
    assert fix_text(game, text) == fixed


@pytest.mark.parametrize(
    "text",
    [
        "The Hawks bounced back from Wednesday's loss with a 101-89 win over the Magic on Friday.",
        "After losing on Wednesday, the Hawks beat the Magic 101-89 on Friday.",
        "After losing on Wednesday, the Hawks beat the Magic. Crane had 30 points on Wednesday.",
        "Coming off a 99-90 loss to the Celtics on Wednesday, the Hawks beat the Magic 101-89.",
        "Crane failed to record a steal.",
        "Ames did not score 30 points.",
        "Innes scored 18 points, two shy of 20 points.",
        "Ames came up just short of 30 points.",
        "Ames scored 28 points. _Innes_ scored 18 points.",
        "The Hawks improved to 20-9 with the win.",
    ],
)
def test_a_fix_spares_true_prose(game, text):
    assert fix_text(game, text) == text


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (
            "After losing on Wednesday, the Hawks beat the Magic on Sunday.",
            "After losing on Wednesday, the Hawks beat the Magic on Friday.",
        ),
        (
            "After a slow start, the Hawks beat the Magic on Sunday.",
            "After a slow start, the Hawks beat the Magic on Friday.",
        ),
        ("Ames not only scored 30 points.", "Ames not only scored 28 points."),
        ("The Hawks improved to 21-9 with the win.", "The Hawks improved to 20-9 with the win."),
        ("The Magic improved to 11-18 with the win.", "The Magic fell to 11-18 with the loss."),
        ("Ames had **30** points and *1* steal.", "Ames had **28** points and *2* steals."),
        ("**Innes** had a __15__-point night.", "**Innes** had an __18__-point night."),
        ("**Crane came off the bench.** *Ames had 28 points.*", "*Ames had 28 points.*"),
        ("*Ames had 28 points.* **Crane came off the bench.**", "*Ames had 28 points.*"),
        ("Ames went a perfect 6-for-6 from the line.", ""),
        ("Ames went a perfect 5-for-5 from the line.", ""),
        ("The Hawks suffered a tough loss on Friday.", ""),
    ],
)
def test_a_fix_leaves_sense_or_nothing(game, text, fixed):
    assert fix_text(game, text) == fixed

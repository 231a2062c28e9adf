import pytest

from flap.facts.extract.mentions import find_mentions, surname


def found(game, text):
    return [(text[m.start : m.end], m.entity, m.form) for m in find_mentions(game, text)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Tom Ames", "Ames"),
        ("Tom Ames Jr.", "Ames"),
        ("Tom Ames, Jr.", "Ames"),
        ("Tom Ames III", "Ames"),
        ("Luc Mbah a Moute", "Mbah a Moute"),
        ("Tom van Ames", "van Ames"),
        ("Tom Lee Ames-Crane", "Ames-Crane"),
        ("Nene", "Nene"),
    ],
)
def test_surname(name, expected):
    assert surname(name) == expected


def test_each_form_with_its_offsets(make_game):
    text = (
        "Tom Ames led the Atlanta Hawks. Ames's shot beat Orlando, and Leo led the Magic. He won."
    )
    assert found(make_game(), text) == [
        ("Tom Ames", "Tom Ames", "full"),
        ("Atlanta Hawks", "Hawks", "full"),
        ("Ames", "Tom Ames", "surname"),
        ("Orlando", "Magic", "city"),
        ("Leo", "Leo Ekwall", "first_name"),
        ("Magic", "Magic", "team_name"),
    ]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("JJ Redick", "J.J. Redick"),
        ("J.J. Redick", "JJ Redick"),
        ("J. J. Redick", "JJ Redick"),
        ("JJ Reddick", "JJ Redick"),
        ("Otto Porter , Jr", "Otto Porter Jr."),
        ("Otto Porter", "Otto Porter Jr."),
        ("Steph Crane", "Stephen Crane"),
        ("Mike Crane", "Michael Crane"),
        ("Jos\u00e9 Crane", "Jose Crane"),
        ("Karl - Ivo Crane", "Karl-Ivo Crane"),
        ("Ivo_Crane", "Ivo Crane"),
        ("Luc Mbah a Moute", "Luc Mbah a Moute"),
        ("Nene Hilario", "Nene"),
    ],
)
def test_other_spellings_of_a_full_name(make_game, written, name):
    assert found(make_game(home_players=[name]), f"{written} won") == [(written, name, "full")]


def test_nicknames_of_teams(make_game):
    game = make_game(("Philadelphia", "76ers"), ("Dallas", "Mavericks"))
    entities = [
        m.entity for m in find_mentions(game, "The Sixers\u2019 win: the 76ers beat the Mavs")
    ]
    assert entities == ["76ers", "76ers", "Mavericks"]


def test_strangers_other_teams_and_arenas_are_left_out(make_game):
    text = "Coach Walt Ames and Tom Zane met the Boston Celtics at Crane Arena."
    assert found(make_game(), text) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_shared_surname_needs_an_earlier_mention(make_game, order):
    game = make_game(home_players=["Ike Morris", "Abe Morris"][::order])
    text = "Morris sat. Abe Morris ran. Morris won. Ike Morris ran. Morris lost."
    assert [entity for _, entity, _ in found(game, text)] == ["Abe Morris"] * 2 + ["Ike Morris"] * 2


@pytest.mark.parametrize("city", ["Los Angeles", "LA"])
def test_a_shared_city_names_neither_team(make_game, city):
    game = make_game(("Los Angeles", "Lakers"), (city, "Clippers"))
    text = "The Los Angeles Clippers won. Los Angeles ran. LA sat."
    assert found(game, text) == [("Los Angeles Clippers", "Clippers", "full")]


def test_a_player_named_like_a_city(make_game):
    game = make_game(home_players=["Orlando Johnson"])
    assert found(game, "Orlando lost to Orlando Johnson. Orlando sat.") == [
        ("Orlando", "Magic", "city"),
        ("Orlando Johnson", "Orlando Johnson", "full"),
    ]

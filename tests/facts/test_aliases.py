import pytest

from flap.errors import InputError
from flap.facts.aliases import read_aliases
from flap.facts.claims import extract_claims
from flap.facts.fixing import fix_text

ALIASES = {
    "TA3": "Tom Ames",
    "The Tall Ship": "Raul Bexley",
    "Duke of Dunks": "sam dunmore",
    "Birds": "Atlanta Hawks",
    "Doc": "Someone Absent",
}


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("Crane sat. TA3 had {} points.", 28),
        ("Crane sat. The Tall Ship grabbed {} rebounds.", 12),
        ("Crane sat, while the Duke of Dunks scored {} points.", 31),
        ("The Birds had {} assists.", 24),
    ],
)
def test_a_nickname_is_read_as_its_bearer(game, text, true):
    right, wrong = text.format(true), text.format(true + 5)
    assert [claim.verdict for claim in extract_claims(game, right, ALIASES)] == ["supported"]
    assert fix_text(game, wrong, aliases=ALIASES) == right
    assert fix_text(game, right) == right


def test_a_nickname_of_someone_else_settles_nothing(game):
    claims = extract_claims(game, "Ames starred. Doc had 40 points.", ALIASES)
    assert [claim.verdict for claim in claims] == ["unverifiable"]


@pytest.mark.parametrize(
    "content",
    [
        "nickname,name\nTA3,Tom Ames\n\nThe Tall Ship, Raul Bexley\n",
        "# ours, for now\nTA3\tTom Ames\r\nThe Tall Ship\tRaul Bexley",
        "TA3 = Tom Ames\nThe Tall Ship = Raul Bexley\n",
    ],
)
def test_a_file_has_two_columns(tmp_path, content):
    (tmp_path / "names.csv").write_text(content)
    assert read_aliases(tmp_path / "names.csv") == dict(list(ALIASES.items())[:2])


@pytest.mark.parametrize("row", ["Doc", "Doc,Tom,Ames", "TA3,Ivo Crane", "?,Ivo Crane"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "names.csv").write_text(f"TA3,Tom Ames\n{row}\n")
    with pytest.raises(InputError, match=r"names\.csv, line 2"):
        read_aliases(tmp_path / "names.csv")

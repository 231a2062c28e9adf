"""Games from files that leave things out, through everything that reads a game."""

from dataclasses import replace

import pytest
import xgboost

from flap.facts.claims import extract_claims
from flap.games.game import STARTER
from flap.games.reading import read_games
from flap.summaries.cells.references import REFERENCES, cast_of
from flap.summaries.generator.table import table_rows
from flap.summaries.job import DecodeSettings
from flap.summaries.pages.examples import box_score, game_example
from flap.summaries.selector.model import record_selector, select
from flap.summaries.selector.record_features import record_features
from flap.summaries.selector.table_features import filled_slots, table_features
from flap.summaries.template import template_summary

TABLES = [
    "Player,Team,PTS\nOmar Vellowe,Herons,64\nLars Doveby,Herons,9\nKofi Ashowe,Eskerby Foxes,59",
    "Player,Team,Home,GS,PTS,TRB,FG\nOmar Vellowe,Alderport Herons,H,1,64,7,30-41\n"
    "Lars Doveby,Alderport Herons,H,0,9,1,4-5\nKofi Ashowe,Eskerby Foxes,A,1,59,3,25-50",
]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    path, found = tmp_path_factory.mktemp("partial") / "box.csv", []
    for text in TABLES:
        path.write_text(text)
        found += read_games(path)
    return found


def test_the_selectors_score_the_cells_that_there_are(games):
    assert games[1].players[0].position == STARTER
    features, names = record_features(games)
    data = xgboost.DMatrix(features, label=features[:, 1] > 50, feature_names=names)
    booster = xgboost.train(
        {"objective": "binary:logistic", "min_child_weight": 0, "nthread": 1}, data, 5
    )
    chosen = select(record_selector(booster), games)[0]
    assert sorted(record.value for record, _ in chosen) == [59, 59, 64, 73]
    counts = filled_slots(table_features(games)).sum(axis=1).tolist()
    assert counts == [len(game.records()) for game in games]


def test_the_template_says_only_what_is_known(games):
    assert template_summary(games[0]).startswith(
        "The Herons defeated the Eskerby Foxes 73-59. Omar Vellowe scored 64 points. Kofi"
    )
    assert "64 points (30-41 FG) and had 7 rebounds." in template_summary(games[1])
    for game in games:
        assert {claim.verdict for claim in extract_claims(game, template_summary(game))} == {
            "supported"
        }


def test_a_claim_about_a_missing_column_is_unverifiable(games):
    claims = extract_claims(games[0], "Omar Vellowe had 60 points and 5 rebounds.")
    assert [claim.verdict for claim in claims] == ["contradicted", "unverifiable"]


def test_the_encoder_is_not_told_what_is_unknown(games):
    bare, full = ({f.key for row in table_rows(game, "text") for f in row.fields} for game in games)
    assert {"HOME", "POSITION"} <= full - bare


def test_the_report_names_no_host_that_the_file_did_not(games):
    assert game_example(games[0], []).title == "Herons 73, Foxes 59"
    roles = [[row[1].text for row in box_score(game, {})[0].rows] for game in games]
    assert roles == [["", ""], ["away", "home"]]


def test_references_leave_out_a_missing_city_and_extra_attributes(games):
    cast = cast_of(games[0])
    assert cast.names["<W>"] == "Herons" and "<W:city>" not in cast.names
    assert "TEAM-FGM" in games[1].home.stats
    assert set(cast_of(games[1]).team_cells) <= set(REFERENCES)


def test_underscores_in_a_teams_name_hide_none_of_its_others(games):
    game = replace(games[1], home=replace(games[1].home, city="Portland", name="Trail_Blazers"))
    [claim] = extract_claims(game, "The Blazers had 8 rebounds.")
    assert (claim.entity, claim.verdict) == ("Trail_Blazers", "supported")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "phrasebook"), [("text", False), ("cells", False), ("cells", True)]
)
def test_a_generator_decodes_them(games, tiny_base, tmp_path, target, phrasebook):
    import shutil

    from flap.summaries.cells.borrow import RESULT, subject_of
    from flap.summaries.generator.folder import load_codec, save_codec
    from flap.summaries.generator.writing import load_writer

    folder = shutil.copytree(tiny_base(target), tmp_path / "model")
    sentences = {
        RESULT: [
            "The <W> ( <W:WINS> - <W:LOSSES> ) beat the <L> <W:PTS> - <L:PTS> .",
            "The <W> beat the <L> <W:PTS> - <L:PTS> .",
        ],
        subject_of("<W0>"): [
            "<W0> had <PTS> points and <AST> assists .",
            "<W0> had <PTS> points .",
        ],
    }
    save_codec(replace(load_codec(folder), sentences=sentences, indication=True), folder)
    settings = DecodeSettings(
        beams=1,
        min_length=8,
        max_length=40,
        engine="transformers",
        phrasebook=phrasebook,
        plan_penalty=50 * phrasebook,
    )
    texts = load_writer(folder, settings, "cpu", 1)([(game, game.records()) for game in games])
    assert len(texts) == len(games)
    if phrasebook:
        assert texts[0] == "The Herons beat the Eskerby Foxes 73-59. Omar Vellowe had 64 points."


@pytest.mark.slow
def test_only_a_model_that_was_trained_with_extra_attributes_reads_them(
    games, league, tiny_base, tmp_path
):
    from flap.summaries.generator.base import save_pretrained_base
    from flap.summaries.generator.folder import load_codec

    def keys(folder):
        codec = load_codec(folder)
        return set(
            map(codec.tokenizer.id_to_token, codec.streams(codec.encoder.table(game), [])[0])
        )

    game = replace(games[1], arena="Tide Hall")
    save_pretrained_base(tiny_base("text"), "text", tmp_path / "with", [game])
    save_pretrained_base(tiny_base("text"), "text", tmp_path / "without", league["train"])
    assert keys(tmp_path / "without") == keys(tiny_base("text"))
    assert keys(tmp_path / "with") - keys(tmp_path / "without") == {
        "[ARENA]",
        "[TEAM-FGM]",
        "[TEAM-FGA]",
    }

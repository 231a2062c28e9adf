from pathlib import Path

from flap.pipelines.manual import settings_page


def test_the_settings_page_matches_the_schemas():
    page = Path(__file__).parents[2] / "docs/settings.md"
    assert page.read_text() == settings_page(), "python -m flap.pipelines.manual > docs/settings.md"

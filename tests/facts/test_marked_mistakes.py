import runpy
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks/checker.py"


@pytest.mark.slow
def test_the_development_texts_stay_at_their_targets(real_data):
    benchmark = runpy.run_path(str(BENCHMARK))
    cases = list(benchmark["read_cases"](real_data / "errors", "development"))
    shares = {name: part / whole for name, (part, whole) in benchmark["evaluate"](cases).items()}
    assert shares["precision"] >= 0.85
    assert shares["recall"] >= 0.58
    assert shares["recall, NUMBER"] >= 0.7
    assert shares["NUMBER fixes as the annotators'"] >= 0.9

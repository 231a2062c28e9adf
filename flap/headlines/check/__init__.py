"""Judges each number of a headline by its article: its value, its scale and what it counts."""

from flap.headlines.check.claims import HeadlineClaim
from flap.headlines.check.judging import fixed, judge, judge_all
from flap.headlines.check.opinions import Filling

__all__ = ["Filling", "HeadlineClaim", "fixed", "judge", "judge_all"]

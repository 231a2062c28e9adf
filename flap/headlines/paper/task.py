"""The NP_PROBLEM paper's tables, as the engine sees them."""

from dataclasses import replace

from flap.headlines.paper.job import NpPaperJob
from flap.headlines.paper.systems import np_paper
from flap.headlines.task import HEADLINES

NP_PAPER = replace(HEADLINES, name="np-paper", job=NpPaperJob, experiment=np_paper, family_key=None)

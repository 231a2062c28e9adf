"""The FLAP paper's tables, as the engine sees them."""

from dataclasses import replace

from flap.summaries.paper.job import FlapPaperJob
from flap.summaries.paper.systems import flap_paper
from flap.summaries.task import SUMMARIES

FLAP_PAPER = replace(
    SUMMARIES,
    name="flap-paper",
    job=FlapPaperJob,
    experiment=flap_paper,
    family_key=None,
    file_keys=(*SUMMARIES.file_keys, "released", "rw_fg.path", "rw_fg.released"),
)

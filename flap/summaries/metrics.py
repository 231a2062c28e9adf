"""The scores of summaries and of selections. A record with a `count` needs no other code."""

from flap.pipelines.registry.records import Metric, headings
from flap.summaries.contradictions import CONTRADICTED

OF_TEXTS = (
    Metric("rg_precision", heading="RG P"),
    Metric("rg_count", heading="RG #"),
    Metric("cs_precision", heading="CS P"),
    Metric("cs_recall", heading="CS R"),
    Metric("cs_f1", heading="CS F1"),
    Metric("co", heading="CO"),
    Metric("bleu", heading="BLEU"),
)
OF_SELECTIONS = (
    Metric("selector_precision", heading="P"),
    Metric("selector_recall", heading="R"),
    Metric("selector_f1", heading="F1"),
)
OF_PRETRAINING = (Metric("pretrain_accuracy"), Metric("pretrain_chance"))
OF_CLAIMS = tuple(Metric(CONTRADICTED + how, lower_is_better=True) for how in ("", "_by_season"))
METRICS = (*OF_TEXTS, *OF_CLAIMS, *OF_SELECTIONS, *OF_PRETRAINING)

HEADINGS, SELECTOR_HEADINGS = headings(OF_TEXTS), headings(OF_SELECTIONS)

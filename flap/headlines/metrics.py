"""The scores of headlines and of answers. A record with a `count` needs no other code."""

from flap.pipelines.registry.records import Metric

ACCURACIES = (
    Metric("accuracy", heading="Accuracy"),
    Metric("copy_accuracy", heading="Copy"),
    Metric("reasoning_accuracy", heading="Reasoning"),
)
ROUGE = tuple(Metric(f"rouge{kind}", heading=f"ROUGE-{kind}") for kind in "12L")
BERTSCORE = (
    Metric("bertscore_precision", heading="BERTScore P"),
    Metric("bertscore_recall", heading="BERTScore R"),
    Metric("bertscore_f1", heading="BERTScore F1"),
)
MOVERSCORE = (Metric("moverscore", heading="MoverScore"),)
FLAGGED = Metric("flagged", heading="Flagged", lower_is_better=True)
AGAINST_REFERENCES = (*ACCURACIES, *ROUGE, *BERTSCORE, *MOVERSCORE)
METRICS = (*AGAINST_REFERENCES, FLAGGED)

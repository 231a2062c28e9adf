"""All that a plug-in needs to import. docs/extending.md shows how each is used."""

__all__ = [
    *("Experiment", "Extension", "Family", "Job", "Metric", "Part", "Pretrained", "Reader"),
    *("Settings", "Signal", "Stage", "Task", "recipe"),
]

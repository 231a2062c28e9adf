"""A job's estimates together: the disk that they need, and their wording."""

from collections.abc import Sequence

from flap.pipelines.estimates.training import Estimate


def disk_needed(estimates: Sequence[Estimate]) -> int:
    """Bytes for every result, and for the largest stage's checkpoints. Unknown ones count as 0."""
    kept = sum(each.kept_disk or 0 for each in estimates)
    return kept + max((each.disk or 0 for each in estimates), default=0)


def describe(estimates: Sequence[Estimate]) -> list[str]:
    """Lines of text, each without a line break. A job that trains no network has none."""
    if not estimates:
        return []
    width = max(len(each.stage) for each in estimates)
    lines = [
        "Rough estimates:",
        *(f"  {each.stage:<{width}}  {_figures(each)}" for each in estimates),
    ]
    stages_by_reason: dict[str, list[str]] = {}
    for each in estimates:
        for reason in each.unknown:
            stages_by_reason.setdefault(reason, []).append(each.stage)
    lines += [f"{', '.join(stages)}: {reason}" for reason, stages in stages_by_reason.items()]
    origins = dict.fromkeys(each.examples_from for each in estimates if each.examples_from)
    lines += [f"The examples' number and lengths are from {origin}." for origin in origins]
    if needed := disk_needed(estimates):
        bound = "at least" if any(each.disk is None for each in estimates) else "about"
        lines.append(f"Training needs {bound} {_size(needed)} of storage.")
    return [" ".join(line.splitlines()) for line in lines]


def _figures(estimate: Estimate) -> str:
    steps = "unknown" if estimate.steps is None else f"{estimate.steps:,}"
    figures = [f"{steps} step{'s' * (estimate.steps != 1)}"]
    if estimate.memory is None or estimate.disk is None:
        return f"{figures[0]}, unknown memory and disk"
    kind = "GPU memory" if estimate.gpu else "RAM"
    workers = f"each of {estimate.workers} workers" if estimate.workers > 1 else "1 worker"
    figures.append(f"{_size(estimate.memory)} of {kind} on {workers}")
    return ", ".join([*figures, f"{_size(estimate.disk)} of checkpoints"])


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{max(count / 2**20, 1):,.0f} MiB"

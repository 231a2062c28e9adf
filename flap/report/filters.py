"""The menus that narrow a browser's list, and what each example offers them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from flap.report.content import Browser, Example, Span
from flap.report.marks import MILDEST_FIRST


@dataclass(frozen=True)
class Filter:
    name: str
    """Its key in the page's address."""
    label: str
    unset: str
    """What the menu says while it lets everything through."""
    options: Mapping[str, str]
    """Each value, and the words for it."""


def filters_of(browser: Browser) -> list[Filter]:
    """Each menu has the values that occur. One without any is left out."""
    spans = [span for example in browser.examples for span in judged_spans(example)]
    occurring = {span.verdict for span in spans}
    verdicts: dict[str, str] = {
        each: _capitalised(browser.verdicts.get(each, each))
        for each in reversed(MILDEST_FIRST)
        if each in occurring
    }
    kinds = {kind: _capitalised(kind) for kind in sorted({span.kind for span in spans} - {""})}
    filters = [
        Filter("errors", _capitalised(f"{browser.error}s"), "All examples", _errors(browser)),
        Filter("verdict", "Verdict", "Any verdict", verdicts),
        Filter("kind", "Kind of claim", "Any kind of claim", kinds),
        *_by_tag(browser),
    ]
    return [each for each in filters if each.options]


def judged_spans(example: Example) -> list[Span]:
    return [span for text in example.texts if not text.reference for span in text.spans]


def filter_values(example: Example) -> dict[str, list[str]]:
    """The values that let it through each menu, but for those that look at single claims."""
    erring = [
        f"by {text.name}"
        for text in example.texts
        if not text.reference and any(span.verdict == "contradicted" for span in text.spans)
    ]
    tags = {name: [value] for name, value in example.tags.items()}
    return {**tags, "errors": ["some" if example.errors else "none", *erring]}


def _errors(browser: Browser) -> dict[str, str]:
    errors = f"{browser.error}s"
    options = {"some": f"With {errors}", "none": f"Without {errors}"}
    systems = dict.fromkeys(
        text.name for example in browser.examples for text in example.texts if not text.reference
    )
    if len(systems) > 1:
        options |= {f"by {name}": f"With {errors} by {name}" for name in systems}
    return options


def _by_tag(browser: Browser) -> Iterator[Filter]:
    for name in dict.fromkeys(name for example in browser.examples for name in example.tags):
        values = sorted({each.tags[name] for each in browser.examples if name in each.tags})
        yield Filter(name, _capitalised(name), f"Any {name}", {value: value for value in values})


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]

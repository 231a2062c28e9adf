"""Random wording for made-up rows."""

import random
import re

from flap.number_words import ONES

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_IN_WORDS = {value: word for word, value in ONES.items()}
_FIRST_NAMES = "Ana Ben Carl Dina Eli Fay Gus Hana Ivan Joy Kofi Lena Milo Nora Omar Pia Rosa Theo"
_LAST_NAMES = (
    "Abara Brandt Costa Dunn Egan Fujii Grady Holt Ibsen Jansen Kerr Lund Moss Novak Ortiz"
)
_ONE_PERSON = (
    "[a man|a woman|a teenager|a police officer|a bystander|a student|a driver|a worker|a guard"
    "|a [4|7|9|12|16]-year-old [boy|girl]|a [23|31|45|58]-year-old [man|woman]]"
)
_ANOTHER_PERSON = (
    "[[his|her] [wife|husband|son|daughter|mother|father|brother|sister|friend|neighbor]"
    f"|{_ONE_PERSON}]"
)
_GROUPS = (
    "soldiers, civilians, police officers, children, adults, women, men, passengers, crew members,"
    " students, teachers, militants, guards, workers, tourists, bystanders, Americans, residents"
)


def vary(template: str, rng: random.Random) -> str:
    """Choose one of each `[this|that]`, from the inside out."""
    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), template)
    return template


def spelled(count: int, rng: random.Random) -> str:
    """As news style has it: mostly in words below ten."""
    return _IN_WORDS[count] if count in _IN_WORDS and rng.random() < 0.9 else f"{count:,}"


def split_up(total: int, parts: int, rng: random.Random) -> list[int]:
    cuts = sorted(rng.sample(range(1, total), min(parts, total) - 1))
    return [end - start for start, end in zip([0, *cuts], [*cuts, total], strict=True)]


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])}{',' * (len(items) > 2)} and {items[-1]}"


def named_people(count: int, rng: random.Random) -> str:
    form = rng.choice(["{name}", "{name}", "{name}, {age},", "{age}-year-old {name}"])
    names = zip(
        *(rng.sample(all.split(), count) for all in (_FIRST_NAMES, _LAST_NAMES)), strict=True
    )
    people = [form.format(name=" ".join(name), age=rng.randint(17, 79)) for name in names]
    return listed(people).replace(",,", ",")


def mixed_people(total: int, rng: random.Random, parts: int = 0) -> str:
    """Such as "a man, his wife, and two children", or "11 soldiers and six civilians"."""
    counts = split_up(total, parts or rng.choice([2, 2, 2, 3]), rng)
    nouns = rng.sample(_GROUPS.split(", "), len(counts))
    if rng.random() < 0.2:
        nouns[-1] = rng.choice(["others", "other people"])
    items = [
        f"{spelled(count, rng)} {noun}" if count > 1 else _ANOTHER_PERSON if place else _ONE_PERSON
        for place, (count, noun) in enumerate(zip(counts, nouns, strict=True))
    ]
    return vary(listed(items), rng)

"""What a number counts, and what is said to have happened to them."""

import re
from collections.abc import Sequence
from functools import cache

from flap.headlines.ranker.words import NUMBER, stem


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SORTS = {
    "people": "people person man men woman women kid child children boy girl teen teenager student "
    "baby infant toddler adult worker employee staffer job position soldier troop marine sailor "
    "cop officer deputy firefighter passenger civilian victim suspect inmate prisoner patient "
    "resident tourist migrant refugee protester militant hostage american voter customer miner "
    "doctor nurse teacher son daughter hiker climber fan user",
    "animals": "animal dog puppy cat kitten horse cow pig sheep goat bird chicken whale dolphin "
    "shark elephant lion tiger bear snake",
    "vehicles": "vehicle car truck suv bus plane jet aircraft helicopter ship boat",
    "buildings": "building home house store shop school hospital factory plant restaurant branch "
    "church hotel",
    "places": "state country nation city town county province",
    "weapons": "weapon gun rifle firearm missile rocket bomb",
}
# First the verbs whose object is the number, then other words that may follow it.
_OUTCOMES = {
    "dead": (
        "kill kills killed killing murders murdered murdering slays executes executed drowns",
        "dead die dies died dying slain fatally perished drown drowned",
    ),
    "injured": (
        "injure injures injured injuring wound wounds wounded wounding hurt hurts hurting "
        "hospitalizes hospitalized sickens sickened sickening infects infected",
        "injuries sick ill treated",
    ),
    "missing": ("", "missing unaccounted vanish vanished disappeared"),
    "arrested": (
        "arrest arrests arrested arresting detain detains detained nab nabs nabbed",
        "busted indicted",
    ),
    "rescued": (
        "rescue rescues rescued rescuing save saves saved saving",
        "survive survives survived survivor survivors",
    ),
    "displaced": (
        "evacuate evacuates evacuated displace displaces displaced",
        "homeless flee fled evacuees",
    ),
}
# These tell the outcome only as the thing that is counted.
_DEATHS = word_set("death deaths fatalities body bodies corpses lives killings homicides")
_DIRECTIONS = {
    "up": "up rise rises rose rising gain gains gained gaining jump jumps jumped climb climbs "
    "climbed soar soars soared surge surges surged increase increases increased grew grows",
    "down": "down fall falls fell falling drop drops dropped dropping plunge plunges plunged slip "
    "slips slipped slide slides slid dip dips dipped decline declines declined tumble tumbles "
    "tumbled sink sinks sank plummet plummets plummeted decrease decreased",
}
_GIVING_UP = word_set("give gives gave giving make makes made round rounds rounded")
_OF_VERB = {word: name for name, (verbs, _) in _OUTCOMES.items() for word in verbs.split()}
_OF_WORD = {word: name for name, both in _OUTCOMES.items() for word in " ".join(both).split()}
_DIRECTION = {word: name for name, words in _DIRECTIONS.items() for word in words.split()}
_HEDGES = re.compile(
    r"(?: (?:at least|(?:more|fewer|less) than|as many as|up to|an estimated|a total of|another"
    r"|about|around|some|nearly|almost|over|roughly|all|only|just|by|[$£€]))*$"
)
_CLAUSE_ENDS = word_set(
    ", . ; : ? ! ( ) — and but while after when as before since because that where over for "
    "with in on at by from to into during if"
)
_TOLL = re.compile(
    r"\b(?:toll|death count|number of (?:dead|deaths))\b[^,;#]* (?:to|at|of|\w+s|hit)$"
)
_TO_HOSPITAL = re.compile(r"(?:taken|rushed|sent|transported|airlifted) to (?:\w+ ){0,2}hospital")
_REACH = 8


def sort_of(noun: str) -> str:
    """The broad sort of thing that a noun's stem names, if it is a common one."""
    return _sort_by_stem().get(noun, "")


def outcomes(before: Sequence[str], after: Sequence[str]) -> frozenset[str]:
    """Such as dead or injured, from the lower-case words of its sentence on both sides."""
    lead = _lead(before)
    found = set()
    # In "3 killed 27 injured", the verb is the first number's.
    is_taken = len(lead) > 1 and lead[-2] == "#" and bool(after) and after[0] in _OF_WORD
    if lead and lead[-1] in _OF_VERB and not is_taken:
        found.add(_OF_VERB[lead[-1]])
    elif _TOLL.search(" ".join(lead)):
        found.add("dead")
    words = _without_aside(after)[:_REACH]
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else ""
        if word in _CLAUSE_ENDS or stem(word) == NUMBER:
            break
        # "Two gunmen killed a guard" counts the killers.
        has_object = following in ("a", "an", "the", "his", "her", "their") or (
            following and stem(following) == NUMBER and place > 0
        )
        if word in _OF_WORD and not (word in _OF_VERB and has_object):
            found.add(_OF_WORD[word])
        elif word in _DEATHS and place < 3:
            found.add("dead")
        elif word in ("feared", "presumed"):
            found.add("missing")
        elif _TO_HOSPITAL.match(" ".join(words[place:])):
            found.add("injured")
    return frozenset(found)


def is_a_headcount(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether four digits count people, as in "2000 killed", and are no year."""
    following = after[0] if after else ""
    is_of_people = following in ("people", "more", "others", "troops", "workers", "jobs")
    has_fate = following in _OF_WORD and following.endswith(
        ("ed", "dead", "die", "hurt", "missing")
    )
    return is_of_people or has_fate or "".join(_lead(before)[-1:]) in _OF_VERB


def direction(before: Sequence[str], after: Sequence[str]) -> str:
    """Up or down, if the number is the size of a change: "fell 3%", "a 3% drop"."""
    lead = _lead(before)
    if lead[-1:] == ["up"] and lead[-2:-1] and lead[-2] in _GIVING_UP:
        return ""
    if lead[-1:] == ["a"] and after[1:]:
        return _DIRECTION.get(after[1], "")
    return _DIRECTION.get(lead[-1], "") if lead and "to" not in before[-2:] else ""


def _lead(before: Sequence[str]) -> list[str]:
    """The words before a number and its hedges, with # for other numbers."""
    words = ("#" if stem(word) == NUMBER else word for word in before)
    return _HEDGES.sub("", " " + " ".join(words)).split()


def _without_aside(words: Sequence[str]) -> Sequence[str]:
    """ "Nine people, including two children, were killed"."""
    commas = [place for place, word in enumerate(words) if word in (",", "\u2014")]
    if len(commas) > 1 and words[commas[0] + 1] in ("including", "most", "mostly", "many", "all"):
        return [*words[: commas[0]], *words[commas[1] + 1 :]]
    return words


@cache
def _sort_by_stem() -> dict[str, str]:
    return {stem(word): name for name, words in _SORTS.items() for word in words.split()}

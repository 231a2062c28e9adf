"""Finds where a sentence names a row or a column."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flap.tables.check.terms import Term, name_terms, year_in

# Terms of one name may have this many other terms between them.
_GAP = 2
# A sentence may use these words without meaning the row of that name.
_VAGUE = frozenset(name_terms("average total other all overall"))


class Mention(NamedTuple):
    start: int
    end: int
    places: frozenset[int]
    """The names that fit these words equally well, by their place in the list of names."""
    is_clear: bool
    """Whether the whole of a name is there, or a good part that no other name has."""
    terms: tuple[Term, ...]


class Names:
    """A list of names, each as its terms, indexed by term."""

    def __init__(self, names: Sequence[Sequence[str]], common: frozenset[str]) -> None:
        """`common` has the title's terms, which a sentence uses without meaning any one name."""
        self.names = names
        self.common = common
        self.holders: dict[str, list[int]] = defaultdict(list)
        for place, terms in enumerate(names):
            for term in terms:
                self.holders[term].append(place)

    def mentions(self, terms: Sequence[Term]) -> list[Mention]:
        """In order. "North America" is no mention of "South America"."""
        hits: dict[int, list[int]] = defaultdict(list)
        for position, term in enumerate(terms):
            for place in self.holders.get(term.text, ()):
                hits[place].append(position)
        shares: dict[tuple[int, ...], dict[int, float]] = defaultdict(dict)
        for place, positions in hits.items():
            for run in _runs(positions, terms):
                if share := self._share(place, [terms[position].text for position in run]):
                    shares[run][place] = share
        runs_at: dict[int, list[set[int]]] = defaultdict(list)
        for run in shares:
            for position in run:
                runs_at[position].append(set(run))
        return [
            self._mention(tuple(terms[position] for position in run), shares[run])
            for run in sorted(shares)
            if not any(set(run) < other for other in runs_at[run[0]])
        ]

    def _share(self, place: int, found: Sequence[str]) -> float:
        """How much of a name is there, where rare terms count for more. Zero for too little."""
        name = self.names[place]
        if len(found) == len(name):
            return 1.0
        telling = [
            term
            for term in found
            if year_in(term)
            or term[0] == "@"
            or (term[0] != "#" and term[1:] and term not in self.common)
        ]
        if not telling and sum(term[0] == "#" for term in found) < 2:
            return 0.0
        return sum(map(self._weight, found)) / sum(map(self._weight, name))

    def _weight(self, term: str) -> float:
        holders = len(self.holders[term])
        return 0.01 if holders == len(self.names) > 1 else holders**-0.5

    def _mention(self, terms: tuple[Term, ...], shares: dict[int, float]) -> Mention:
        best = max(shares.values())
        places = frozenset(p for p, share in shares.items() if share > 0.95 or best <= 0.95)
        missing = {*self.names[min(places)]} - {term.text for term in terms}
        # A part of a date is not the date: "January 31" doesn't name "Jan 1".
        is_a_date = any(term.text[0] in "#@" for term in terms) and any(
            t[0] in "#@" for t in missing
        )
        is_clear = best > 0.95 or (len(places) == 1 and best >= 0.4 and not is_a_date)
        is_clear = is_clear and not all(term.text in _VAGUE for term in terms)
        return Mention(terms[0].start, terms[-1].end, places, is_clear, terms)


def _runs(positions: Sequence[int], terms: Sequence[Term]) -> Iterator[tuple[int, ...]]:
    run: list[int] = []
    for position in positions:
        is_repeated = any(terms[each].text == terms[position].text for each in run)
        # In "2024, up from Q3 2024", the nearer year is the quarter's.
        is_nearer = len(run) > 1 and position - run[-1] < run[1] - run[0]
        if is_nearer and terms[run[0]].text == terms[position].text:
            yield (run.pop(0),)
        elif run and (position - run[-1] > _GAP + 1 or is_repeated):
            yield tuple(run)
            run = []
        run.append(position)
    yield tuple(run)

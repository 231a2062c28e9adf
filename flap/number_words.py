"""English words that stand for numbers. A stored ranker's features depend on these."""


def _numbered(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


ONES = _numbered("one two three four five six seven eight nine", 1)
_TEENS = _numbered(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
CARDINALS = {"zero": 0} | ONES | _TEENS | TENS
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth",
    1,
) | _numbered(
    "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 20, 10
)
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALE_LETTERS = dict(zip(SCALES, "KMBT", strict=True))
# Nouns that stand for a count, and multiply the number before them: "two dozen".
GROUPS = {
    **dict.fromkeys(("pair", "pairs", "couple", "couples"), 2),
    **dict.fromkeys(("decade", "decades"), 10),
    **dict.fromkeys(("dozen", "dozens"), 12),
    **dict.fromkeys(("century", "centuries"), 100),
    **dict.fromkeys(("millennium", "millennia"), 1000),
}
COUNT_WORDS = {
    **dict.fromkeys(("no", "none"), 0),
    **dict.fromkeys(("a", "an", "another", "once", "single", "sole", "lone", "top"), 1),
    **dict.fromkeys(("both", "twice", "double", "doubled", "duo", "twin", "twins"), 2),
    **dict.fromkeys(("thrice", "triple", "tripled", "trio", "triplets"), 3),
    **dict.fromkeys(("quadruple", "quadrupled", "quartet", "quadruplets"), 4),
    **dict.fromkeys(("quintet", "quintuplets"), 5),
}
_FULL_MONTHS = _numbered(
    "january february march april may june july august september october november december", 1
)
MONTHS = _FULL_MONTHS | {name[:3]: month for name, month in _FULL_MONTHS.items()} | {"sept": 9}

"""How often summaries tell a game's overtime and triple-doubles, and how often they repeat.

python benchmarks/stories.py GAMES TEXTS...
"""

import re
import sys
from collections import Counter
from pathlib import Path

from flap.facts.claims import extract_claims
from flap.facts.tokens import split_words
from flap.files.text import read_lines
from flap.games.reading import read_games
from flap.summaries.plans.facts import GAME, Fact, facts_of

OVERTIME = re.compile(r"\b(?:[Oo]vertime|OT)\b")
# Names, numbers, marks and statistics: no box score can be told without repeating these.
PLAIN = re.compile(r"\W+|[A-Z\d].*|one|two|three|four|five|six|seven|eight|nine|and|an?|percent")
STATISTIC = re.compile(r"(?:point|rebound|board|assist|steal|block|minute)s?")


def repeats_a_phrase(text: list[str]) -> bool:
    """Whether any three words of wording in a row come three times."""
    words = [w if not PLAIN.fullmatch(w) and not STATISTIC.fullmatch(w) else "" for w in text]
    counts = Counter(filter(all, zip(words, words[1:], words[2:], strict=False)))
    return max(counts.values(), default=0) >= 3


def main(games_file: str, *text_files: str) -> None:
    games = read_games(games_file)
    for file in text_files:
        overtimes, triples, texts = [], [], read_lines(Path(file))
        for game, text in zip(games, texts, strict=True):
            true = facts_of(game)
            if Fact(GAME, "overtime") in true:
                overtimes.append(bool(OVERTIME.search(text)))
            if players := [fact.entity for fact in true if fact.label == "triple-double"]:
                told = {c.entity for c in extract_claims(game, text) if c.value == "triple-double"}
                triples += [player in told for player in players]
        words = list(map(split_words, texts))
        print(
            f"{file}: overtime {sum(overtimes)} of {len(overtimes)},"
            f" triple-doubles {sum(triples)} of {len(triples)},"
            f" a phrase three times in {sum(map(repeats_a_phrase, words))} of {len(texts)} texts,"
            f" {sum(map(len, words)) / len(texts):.0f} tokens a text"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])

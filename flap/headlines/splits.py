"""Finds or makes the train, mine, valid and test splits of a set of articles."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from flap.errors import InputError
from flap.files.tables import BINARY_SUFFIXES
from flap.files.text import unpacked_name
from flap.headlines.article import Article
from flap.headlines.reading import read_articles
from flap.models.settings import Subtask

SPLIT_NAMES = ("train", "mine", "valid", "test")
HELD_OUT_SHARE = 0.1

_SUBFOLDERS = (".", "data", "fold-1", "Dataset/fold-1")
_FILE_NAME = re.compile(
    r"(?:ans[-_])?(train|valid|validation|val|dev|test)"
    r"(?:[-_ ](numerical)[-_ ]reasoning|[-_ ](headline)[-_ ]generation)?"
    r"\.(?:csv|tsv|json|jsonl|ndjson|parquet|xls[xmb]?|ods)"
)


@dataclass(frozen=True)
class Splits:
    """`mine` is held out from `train`. `notices` say what was made, left out or found twice."""

    train: list[Article]
    mine: list[Article]
    valid: list[Article]
    test: list[Article]
    files: list[Path]
    notices: list[str]


@dataclass(frozen=True)
class Overlap:
    first: str
    second: str
    articles: int
    example: str

    def __str__(self) -> str:
        return (
            f"articles in both {self.first} and {self.second}: {self.articles:,}, "
            f"such as {self.example!r}"
        )


def load_splits(
    path: Path,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    *,
    task: Subtask = "fill",
    mine_share: float = HELD_OUT_SHARE,
) -> Splits:
    """Read a folder's splits or one file, and take any split that is missing from train."""
    return split_files(data_files(path, task), seed, columns, task=task, mine_share=mine_share)


def data_files(path: Path, task: Subtask) -> dict[str, list[Path]]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    return find_split_files(path, task) if path.is_dir() else {"train": [path]}


def split_files(
    files: Mapping[str, list[Path]],
    seed: int,
    columns: Mapping[str, str] | None,
    *,
    task: Subtask,
    mine_share: float,
) -> Splits:
    if not 0 <= mine_share < 1:
        raise InputError(f"the share of train to mine is from 0 to below 1, not {mine_share}")
    notices: list[str] = []
    parts = {name: _read_split(paths, columns, task, notices) for name, paths in files.items()}
    if not parts.get("test") and "dev" in parts:
        parts["test"] = parts.pop("dev")
        notices.append(f"{files['dev'][0].name} is the test split")
    elif "dev" in parts and not parts.get("valid"):
        parts["valid"] = parts.pop("dev")
    elif "dev" in parts:
        notices.append(f"{files['dev'][0]}: not used, as there are valid and test splits")
    if not parts["train"]:
        needed = "an answer, or a headline with one number" if task == "fill" else "a headline"
        raise InputError(
            f"{files['train'][0]}: no row has {needed}, so there is nothing to train on"
        )
    size = _count_articles(parts["train"])
    for name in ("test", "valid"):
        if not parts.get(name):
            parts["train"], parts[name] = hold_out(
                parts["train"], max(round(size * HELD_OUT_SHARE), 1), seed
            )
            notices.append(
                f"rows held out from train as {name}, by seed {seed}: {len(parts[name]):,}"
            )
    if extra := parts.get("extra"):
        parts["train"] += extra
        notices.append(f"rows added to train from {files['extra'][0]}: {len(extra):,}")
    to_mine = max(round(_count_articles(parts["train"]) * mine_share), 1) if mine_share else 0
    parts["train"], parts["mine"] = hold_out(parts["train"], to_mine, seed)
    if not parts["train"]:
        raise InputError(f"{files['train'][0]}: too few different articles to split ({size})")
    parts = {name: parts[name] for name in SPLIT_NAMES}
    notices += map(str, find_overlaps(parts))
    return Splits(
        **parts, files=[file for paths in files.values() for file in paths], notices=notices
    )


def without_shared(splits: Splits) -> Splits:
    """Leave out of `train` and `mine` the articles that are scored."""
    scored = {article_key(article) for article in splits.valid + splits.test}
    train, mine = (
        [article for article in part if article_key(article) not in scored]
        for part in (splits.train, splits.mine)
    )
    dropped = len(splits.train) + len(splits.mine) - len(train) - len(mine)
    if not dropped:
        return splits
    if not train or (splits.mine and not mine):
        raise InputError("data.drop_shared: valid and test leave too few articles to train on")
    notice = f"rows left out of training, as valid or test has their article: {dropped:,}"
    return replace(splits, train=train, mine=mine, notices=[*splits.notices, notice])


def find_split_files(folder: Path, task: Subtask) -> dict[str, list[Path]]:
    """Each split's file. SemEval's headline file is followed by its reasoning file, if any."""
    listings = (_named_files(folder / subfolder) for subfolder in _SUBFOLDERS)
    found = next((named for named in listings if any(split == "train" for split, _ in named)), {})
    files = {}
    for split in dict.fromkeys(split for split, _ in found):
        general, fill, headline = (
            found.get((split, kind), []) for kind in (None, "fill", "headline")
        )
        own = general + ((headline or fill) if task == "headline" else (fill or headline))
        if len(own) > 1:
            raise InputError(
                f"{folder}: both {own[0].name} and {own[1].name} could be the {split} split. "
                "Keep one."
            )
        files[split] = own + (fill if task == "headline" and headline else [])
    if "train" not in files:
        raise InputError(
            f"{folder}: no train.csv, train.json or Train_Numerical_Reasoning.json here or in "
            f"{', '.join(_SUBFOLDERS[1:])}. To split one file, name that file."
        )
    return files


def hold_out(
    articles: Sequence[Article], count: int, seed: int
) -> tuple[list[Article], list[Article]]:
    """The rest, and all copies of `count` articles. The choice ignores the rows' order."""
    keys = [article_key(article, seed) for article in articles]
    chosen = set(sorted(set(keys))[:count])
    rest = [article for article, key in zip(articles, keys, strict=True) if key not in chosen]
    return rest, [article for article, key in zip(articles, keys, strict=True) if key in chosen]


def sample(articles: Sequence[Article], rows: int | None, seed: int) -> list[Article]:
    """At most `rows` of them, chosen by seed, in their own order."""
    return hold_out(articles, rows, seed)[1][:rows] if rows else list(articles)


def find_overlaps(splits: Mapping[str, Sequence[Article]]) -> list[Overlap]:
    texts = {name: {article_key(one): one.text for one in part} for name, part in splits.items()}
    overlaps = []
    for first, second in combinations(texts, 2):
        if shared := [text for key, text in texts[first].items() if key in texts[second]]:
            overlaps.append(Overlap(first, second, len(shared), shared[0][:80]))
    return overlaps


def article_census(articles: Sequence[Article]) -> dict[str, int]:
    return {
        "articles": len(articles),
        "distinct_articles": _count_articles(articles),
        "headlines": sum(bool(article.headline) for article in articles),
        "blanks": sum(bool(article.masked_headline) for article in articles),
        "answers": sum(bool(article.answer) for article in articles),
        "calculations": sum(bool(article.calculation) for article in articles),
    }


def article_key(article: Article, seed: int = 0) -> int:
    """A hash that an article's copies share, whatever their spacing, punctuation and case."""
    words = " ".join(re.findall(r"\w+", article.text.casefold()))
    return int.from_bytes(hashlib.sha256(f"{seed} {words}".encode()).digest()[:8])


def _count_articles(articles: Sequence[Article]) -> int:
    return len({article_key(article) for article in articles})


def _named_files(folder: Path) -> dict[tuple[str, Subtask | None], list[Path]]:
    found: dict[tuple[str, Subtask | None], list[Path]] = {}
    for path in sorted(folder.glob("*"), key=lambda path: (_is_binary(path), path)):
        plain = unpacked_name(path)
        if plain != path and plain.exists():  # The packed copy that `gunzip -k` leaves.
            continue
        if match := _FILE_NAME.fullmatch(plain.name.lower()):
            split = "valid" if match[1].startswith("val") else match[1]
            task: Subtask | None = "fill" if match[2] else "headline" if match[3] else None
            same = found.setdefault((split, task), [])
            # A workbook is often kept beside the CSV that was saved from it.
            if not (same and _is_binary(path) and not _is_binary(same[0])):
                same.append(path)
    return found


def _is_binary(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() in BINARY_SUFFIXES


def _read_split(
    paths: list[Path], columns: Mapping[str, str] | None, task: Subtask, notices: list[str]
) -> list[Article]:
    articles = read_articles(paths[0], columns, check_blanks=task == "fill")
    if len(paths) > 1:
        articles = _with_gold_numbers(articles, read_articles(paths[1], columns))
    if task == "headline":
        usable, lack = [one for one in articles if one.headline], "no headline"
    else:
        usable = [one for one in articles if one.answer and one.masked_headline]
        lack = "no answer or no single number to blank"
    if left_out := len(articles) - len(usable):
        notices.append(f"{paths[0]}: left out {left_out:,} of {len(articles):,} rows with {lack}")
    return usable


def _with_gold_numbers(articles: list[Article], reasoning: list[Article]) -> list[Article]:
    """An article has a reasoning row for each number of its headline; the first is taken."""
    by_article: dict[int, list[Article]] = {}
    for row in reasoning:
        by_article.setdefault(article_key(row), []).append(row)
    completed = []
    for article in articles:
        rows = by_article.get(article_key(article), [])
        gold = next((row for row in rows if row.headline == article.headline), article)
        completed.append(replace(gold, text=article.text))
    return completed

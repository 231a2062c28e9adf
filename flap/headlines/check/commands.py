"""Checks headlines as people give them: with markup, and perhaps with a run's model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flap.arguments import File
from flap.files.markup import PlainText, plain_text
from flap.files.rewriting import rewritten
from flap.headlines.article import Article
from flap.headlines.check.claims import Edit, HeadlineClaim
from flap.headlines.check.judging import fixed, judge_all
from flap.headlines.check.opinions import Filling


@dataclass(frozen=True)
class Judged:
    """The offsets in `claims` are those of the plain texts."""

    article: PlainText
    headline: PlainText
    claims: Sequence[HeadlineClaim]

    def placed_claims(self) -> list[HeadlineClaim]:
        """With offsets that count any markup."""
        return list(map(self._placed, self.claims))

    def fixed(self) -> str:
        return rewritten(self.headline, fixed(self.headline.text, self.claims))

    def _placed(self, claim: HeadlineClaim) -> HeadlineClaim:
        start, end = self.headline.span(claim.start, claim.end)
        edit = claim.correction
        return replace(
            claim,
            start=start,
            end=end,
            passages=tuple(self.article.span(*passage) for passage in claim.passages),
            correction=edit and Edit(*self.headline.span(edit.start, edit.end), edit.text),
        )


def judge_headlines(
    articles: Sequence[Article], headlines: Sequence[str], run: File | None = None
) -> list[Judged]:
    filling = load_model(run) if run else None
    texts = [plain_text(article.text) for article in articles]
    lines = [plain_text(headline, stops=False) for headline in headlines]
    claims = judge_all([each.text for each in texts], [each.text for each in lines], filling)
    return list(map(Judged, texts, lines, claims))


def load_model(run: File) -> Filling:
    from flap.headlines.filling import load_filling
    from flap.store.runs import model_folder

    return load_filling(model_folder(run))

"""The language model and the articles of the `qlora` and `adapter` benchmarks."""

from pathlib import Path

from harness import Options
from inputs import games, real_data
from shapes import save_random_mistral

from flap.headlines.prompting.prompts import headline_examples
from flap.headlines.reading import read_articles
from flap.models.prompts import Example, Prompt
from flap.models.settings import LanguageModelSettings


def language_model(options: Options) -> LanguageModelSettings:
    random = str(options.folder / "random")
    return LanguageModelSettings(
        name=random if options.shape else "HuggingFaceTB/SmolLM2-135M-Instruct"
    )


def save_if_random(options: Options) -> None:
    if options.shape:
        texts = [each.prompt.text + each.completion for each in examples(100)]
        folder = Path(language_model(options).name)
        save_random_mistral(options.shape, texts, options.device, folder)


def examples(count: int) -> list[Example]:
    if folder := real_data():
        return headline_examples(read_articles(folder / "numhg" / "train.csv")[:count])
    # A simulated report stands in for an article, and its first sentence for the headline.
    reports = [(game.summary or "").partition(". ") for game in games("train", count)]
    return [Example(Prompt("", rest, "\n\nHeadline:"), first) for first, _, rest in reports]

"""Fine-tuning the writer: a part's prompt in, and its sentence out."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from flap.models.seq2seq.model import TableToText, input_tensors, label_tensor, load_bart
from flap.models.seq2seq.tokenizer import PAD, token_id
from flap.summaries.job import TrainSettings
from flap.summaries.plans.examples import Example
from flap.summaries.plans.folder import encode, load_tokenizer, save_tokenizer, with_stand_ins
from flap.summaries.plans.search import transformers_search
from flap.summaries.plans.season.sentences import KINDS
from flap.summaries.scores import bleu


class WriterTraining:
    goal = "bleu"

    def __init__(
        self,
        start: Path,
        train: Sequence[Example],
        valid: Sequence[Example],
        settings: TrainSettings,
    ) -> None:
        self._tokenizer = tokenizer = load_tokenizer(start)
        self._train = [(encode(tokenizer, e.prompt), encode(tokenizer, e.sentence)) for e in train]
        self._has_season = any(KINDS.intersection(example.kinds) for example in train)
        self._valid, self._search = valid, settings.validation
        self.model = TableToText(load_bart(start, settings), settings.label_smoothing)
        self.sizes = [max(len(source), len(target)) for source, target in self._train]
        self.validation_rows = len(valid)

    def notes(self) -> list[str]:
        return []

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        sources, targets = zip(*(self._train[index] for index in examples), strict=True)
        inputs = input_tensors([[source] for source in sources], token_id(self._tokenizer, PAD))
        return {**inputs, "labels": label_tensor(targets)}

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[str]:
        prompts = [self._valid[row].prompt for row in rows]
        search = transformers_search(model, self._tokenizer, self._search)
        return [" ".join(found[0].words) for found in search(prompts, self._search.beams, ())]

    def evaluate(self, predictions: Sequence[str]) -> dict[str, float]:
        references = [with_stand_ins(example.sentence) for example in self._valid]
        return {"bleu": bleu(references, list(map(with_stand_ins, predictions)))}

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_tokenizer(self._tokenizer, folder, self._has_season)

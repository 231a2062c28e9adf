import pytest
from pydantic import BaseModel, ValidationError

from flap.headlines import job
from flap.models.settings import (
    GenerationSettings,
    LanguageModelSettings,
    LoraSettings,
    SftSettings,
    TeacherSettings,
)

GROUPS = [group for name, group in vars(job).items() if name.endswith("Settings")]


def test_the_defaults_are_the_papers_with_our_additions_off():
    model, lora, sft = LanguageModelSettings(), LoraSettings(), SftSettings()
    assert "Mistral-7B" in model.name
    assert (model.quantize, lora.rank, lora.alpha) == (True, 128, 256)
    assert (sft.optimizer, sft.schedule) == ("paged_adamw_32bit", "cosine")
    assert (sft.learning_rate, sft.weight_decay, sft.warmup_steps) == (2e-5, 0.01, 5)
    generation = GenerationSettings()
    assert (model.marked_candidates, generation.candidates, generation.calculator) == (0, 1, False)


@pytest.mark.parametrize("group", GROUPS)
def test_every_group_is_described_and_refuses_unknown_keys(group: type[BaseModel]):
    assert all(field.description for field in group.model_fields.values())
    with pytest.raises(ValidationError, match="Extra inputs"):
        group(unknown=1)


@pytest.mark.parametrize(
    "values",
    [
        {"url": "localhost:8000"},
        {"url": "http://me:secret@localhost/v1"},
        {"url": "http://localhost/v1?key=secret"},
        {"api_key_variable": "sk-secret"},
    ],
)
def test_a_key_cannot_get_into_the_settings_or_the_error(values):
    with pytest.raises(ValidationError) as raised:
        TeacherSettings(**values)
    assert "secret" not in str(raised.value)

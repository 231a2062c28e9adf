import pytest

from flap.errors import InputError
from flap.headlines.prompting.prompts import headline_prompt

pytestmark = pytest.mark.slow


def test_the_merged_model_writes_what_the_4_bit_adapter_does(
    tuned, tiny_mistral, harbour_news, tmp_path
):
    import torch
    from peft import PeftModel
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from flap.headlines.export import export_model
    from flap.models.causal.language_model import load_base

    export_model(tuned.folder, tmp_path / "merged", merge=True)
    export_model(tuned.folder, tmp_path / "adapter")
    merged = AutoModelForCausalLM.from_pretrained(tmp_path / "merged")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "merged")
    # In evaluation mode bitsandbytes turns to bfloat16 on some CPUs. The model has no dropout.
    adapted = PeftModel.from_pretrained(load_base(tiny_mistral), tmp_path / "adapter").train()
    assert not hasattr(merged.config, "quantization_config")
    for article in harbour_news:
        inputs = tokenizer(headline_prompt(article).text, return_tensors="pt")
        ids = merged.generate(**inputs, max_new_tokens=12)
        assert ids.tolist() == adapted.generate(**inputs, max_new_tokens=12).tolist()
        assert tokenizer.decode(ids[0]).endswith(f"{article.headline}</s>")
        torch.testing.assert_close(merged(ids).logits, adapted(ids).logits, atol=1e-3, rtol=0)


def test_the_card_has_the_prompt_settings_and_scores(tuned, tiny_mistral, tmp_path):
    from huggingface_hub import ModelCard

    from flap.headlines.export import export_model

    export_model(tuned.folder, tmp_path, scores={"accuracy": 61.234, "copy_accuracy": None})
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.library_name == "peft"
    assert "appropriate headline {article}\n\nHeadline:" in card.text
    assert "| rank | 8 |" in card.text
    assert card.text.endswith("| accuracy | 61.23 |\n")
    assert tiny_mistral.name not in card.content


def test_nothing_is_overwritten(tuned, tmp_path):
    from flap.headlines.export import export_model

    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        export_model(tuned.folder, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]

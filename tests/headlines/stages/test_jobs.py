import pytest

import flap
from flap.errors import InputError
from flap.models.causal.batch_plan import plan_batches
from flap.models.settings import GenerationSettings
from flap.pipelines.jobs import load_job


@pytest.mark.parametrize("subtask", ["fill", "headline"])
def test_the_papers_jobs_have_its_settings_and_none_of_our_additions(subtask):
    job = load_job(f"numhg-{subtask}")
    model, sft = job.model, job.sft
    assert (job.subtask, job.kept_system) == (subtask, "dpo")
    assert "Mistral-7B" in model.name
    assert (model.quantize, job.lora.rank, job.lora.alpha) == (True, 128, 256)
    assert (sft.optimizer, sft.schedule) == ("paged_adamw_32bit", "cosine")
    assert (sft.learning_rate, sft.weight_decay, sft.warmup_steps) == (2e-5, 0.01, 5)
    assert plan_batches(100, sft, job.resources.gpus, seed=0).micro_steps == 2
    assert (model.marked_candidates, model.max_article_tokens) == (0, None)
    assert job.generation == GenerationSettings(candidates=1, calculator=False, fallback=False)
    assert set(job.data.limit.model_dump().values()) == {None}
    assert "ranker" not in flap.plan(f"numhg-{subtask}").cached


def test_the_cpu_twins_are_quantised_and_have_our_additions():
    fill, headline = load_job("numhg-fill-cpu"), load_job("numhg-headline-cpu")
    assert all(job.model.quantize and job.kept_system == "dpo" for job in (fill, headline))
    assert fill.model.marked_candidates and fill.generation.calculator and fill.generation.fallback
    assert headline.generation.candidates > 1


def test_the_baseline_alone_is_the_one_that_the_papers_job_plots():
    assert load_job("numhg-bart").bart == load_job("numhg-headline").bart


def test_settings_of_the_other_subtask_are_refused_together():
    with pytest.raises(InputError, match=r"(?s)ranker needs subtask=fill.*calculator: needs"):
        load_job("numhg-headline", ["systems=[ranker]", "generation.calculator=true"])


def test_a_job_without_data_asks_for_it(tmp_path):
    with pytest.raises(InputError, match="Give --data"):
        flap.run("numhg-ranker", storage=tmp_path)


def test_a_missing_blank_stops_a_run_at_its_row(tmp_path):
    (tmp_path / "a.csv").write_text("text,masked,answer\n5 nets.,____ Nets,5\n6 oars.,Oars,6\n")
    with pytest.raises(InputError, match=r"a\.csv, \w+ \d: masked_headline needs one blank"):
        flap.run("numhg-ranker", data=tmp_path / "a.csv", storage=tmp_path / "runs", quiet=True)

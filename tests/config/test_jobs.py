import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from flap.config.jobs import job_yaml, shipped_jobs
from flap.config.yaml_text import parse_yaml
from flap.errors import InputError
from flap.pipelines.jobs import load_job


@pytest.mark.parametrize("name", shipped_jobs())
def test_a_shipped_job_loads_and_its_resolved_form_is_the_same_job(name, tmp_path):
    job = load_job(name)
    (tmp_path / "job.yaml").write_text(job_yaml(job))
    assert load_job(str(tmp_path / "job.yaml")) == job


def test_rotowire_has_the_papers_settings_and_none_of_ours():
    job = load_job("rotowire")
    train, decode = job.train, job.decode
    assert (job.target, job.selector.kind, job.selector.threshold) == ("text", "table", 0.5)
    assert job.pretrain.questions_per_table * job.pretrain.epochs == 150
    assert (train.learning_rate, train.epochs, train.indication) == (5e-5, 100, True)
    assert train.dropout == train.weight_decay == train.clip_norm == 0.1
    assert (train.batch_tokens, job.resources.gpus) == (4 * 2048, 4)
    assert (decode.min_length, decode.max_length, decode.block_ngrams) == (330, 600, 6)
    assert not (train.borrow or decode.phrasebook or decode.phrase_penalty or decode.threshold)
    assert not job.data.drop_shared


@pytest.mark.parametrize("name", ["rotowire", "rw-fg", "flap-paper"])
def test_the_papers_jobs_leave_our_aids_to_reading_off(name):
    job = load_job(name)
    for group in job.model, job.pretrain, job.train:
        assert group.added and not group.added & set(group.for_key())


def test_overrides_apply_in_order_and_keep_their_neighbours():
    job = load_job("quickstart", ["train.epochs=2", "train.epochs=3", "train.learning_rate=1e-4"])
    assert (job.train.epochs, job.train.learning_rate) == (3, 1e-4)
    assert job.train.schedule == load_job("quickstart").train.schedule != "constant"


def test_all_errors_come_at_once():
    with pytest.raises(InputError) as error:
        load_job("quickstart", ["train.epocs=2", "seed=many", "oops", "selector.depth=0"])
    lines = str(error.value).splitlines()[1:]
    assert len(lines) == 4
    assert "  train.epocs: unknown key. Did you mean train.epochs?" in lines


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("beams=2", "decode.beams"),
        ("decode.min_length=700", "min_length 700 is above max_length"),
        ("decode.min_lengths=[10,700]", "above max_length"),
        ("train.epochs=yes", "can't be true"),
        ("train.learning_rate=.nan", "finite"),
        ("train.precision=fp16", "fp16 needs resources.gpus"),
        ("train=3", "is a group of settings"),
        ("train.growth=0.5", "needs target=text"),
        ("model.heads=7", "not a multiple"),
        ("decode.engine=ctranslate2", "can't apply the rules"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_job("quickstart", [override])


def test_a_misspelt_job_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean quickstart"):
        load_job("quikstart")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_job_file_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "job.yaml").write_bytes("\r\nseed: 4\r\ntrain:\r\n  epochs: 2\r\n".encode(encoding))
    job = load_job(str(tmp_path / "job.yaml"))
    assert (job.seed, job.train.epochs) == (4, 2)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: seed is set twice"),
        ("seed: !!python/object/apply:os.getpid []", "line 1: could not determine a constructor"),
        ("[" * 500, "nested deeper"),
        (LAUGHS, "more values"),
        ("a: &a [*a]", "more values"),
        ("seed:\xa01\ntask: a", "Line 1 has a no-break space"),
    ],
    ids=["twice", "tag", "deep", "laughs", "cycle", "pasted"],
)
def test_yaml_is_plain_and_bounded(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "job.yaml")


@given(
    st.recursive(
        st.integers() | st.text(max_size=8) | st.none(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=4), inner),
        max_leaves=8,
    )
)
def test_plain_data_survives_yaml(content):
    assert parse_yaml(yaml.safe_dump(content), "job.yaml") == content


@given(st.text("train.epochs=[]{}:,&*!-01 '\"", max_size=24))
def test_any_override_gives_a_job_or_a_message(override):
    try:
        assert load_job("rotowire-selector", [override]).task == "summaries"
    except InputError as error:
        assert "can't be used" in str(error)


def test_int8_is_refused_where_transformers_might_decode():
    with pytest.raises(InputError, match=r"int8 needs decode\.engine=ctranslate2"):
        load_job("rotowire", ["decode.precision=int8"])

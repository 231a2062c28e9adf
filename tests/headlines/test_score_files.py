import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.headlines.score_files import (
    read_predictions,
    read_references,
    write_predictions,
    write_references,
)
from flap.headlines.scores import Reference


def files(folder, *texts):
    paths = [folder / f"{index}.txt" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


def test_references_as_windows_saves_them(tmp_path):
    paths = files(tmp_path, "\ufeff3 Ferries\r\nPier\xa09 \r\n\r\n", "3\r\n9", "1\r\n0\r\n")
    expected = [Reference("3 Ferries", "3", False), Reference("Pier 9", "9", True)]
    assert read_references(*paths) == expected


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([""], "holds no headline"),
        (["a 1\n\nb 2"], "line 2: the headline is empty"),
        (["a 1\nb 2", "1"], "1 lines for 2 references"),
        (["a 1", "one"], "line 1: 'one' is not a number"),
        (["a 1\nb 2", "\n2"], "line 1: '' is not a number"),
        (["a 1", "1", "2"], r"must be 0 \(copy\) or 1"),
        (["a" * 20_000], "over 10,000 characters"),
    ],
)
def test_bad_references_are_refused(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        read_references(*files(tmp_path, *texts))


def test_written_references_are_read_back(tmp_path):
    references = [Reference("3 Ferries", "3", False), Reference("No Ferries", None, True)]
    write_references(tmp_path, references)
    names = ("target.txt", "number_gt.txt", "number_type.txt")
    assert read_references(*(tmp_path / name for name in names)) == references
    write_references(tmp_path / "untyped", [Reference("Pier 9")])
    assert {path.read_text() for path in (tmp_path / "untyped").iterdir()} == {"Pier 9\n", "9\n"}


@given(st.lists(st.none() | st.text("ab1 \n\r\t\u2028é")))
def test_every_prediction_keeps_its_line(tmp_path_factory, predictions):
    path = tmp_path_factory.getbasetemp() / "predictions.txt"
    write_predictions(path, predictions)
    lines = read_predictions(path, len(predictions))
    assert [line.split() for line in lines] == [(text or "").split() for text in predictions]

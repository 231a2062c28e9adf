import pytest

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.prompting.rationales import accept_rationale, write_rationales
from flap.models.settings import TeacherSettings


@pytest.mark.parametrize(
    ("calculation", "answer", "expected"),
    [
        ("Copy( 9/11 )", "9/11", "The passage states 9/11."),
        ("Add(3,Trans(four))", "7", 'The passage says "four", which is 4. 3 plus 4 is 7.'),
        ("Round(Paraphrase(12,400,K),0)", "12", "12,400 is 12.4K. 12.4 rounds to 12."),
        ("Add(3,4)", "8", "The passage leads to 8."),
        (None, "8", "The passage leads to 8."),
    ],
)
def test_the_default_words_the_calculation(tmp_path, calculation, answer, expected):
    article = Article("text", None, "____ Leave", answer, calculation)
    assert write_rationales([article], TeacherSettings(), tmp_path).texts == [expected]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("600 and 700 left.\nANSWER: 1,300", "600 and 700 left."),
        ("600 and 700 left.\n**Answer:** 1300.", "600 and 700 left."),
        ("The answer is 1,300, from 600 and 700.", "The answer is 1,300, from 600 and 700."),
        ("600 and 700 make 1,300.", "600 and 700 make 1,300."),
        ("It isn't 1,300.\nANSWER: 1,200", None),
        ("1,300 is wrong, as they make 1,200.", None),
        ("ANSWER: 1,300", None),
        ("I can't tell.", None),
    ],
)
def test_a_rationale_must_reach_the_answer(reply, kept):
    assert accept_rationale(reply, "1,300") == kept


def test_a_row_without_a_blank_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 1, masked headline"):
        write_rationales([Article("text", None, "7 Leave", "7")], TeacherSettings(), tmp_path)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.files.markup import plain_text
from flap.files.rewriting import rewritten

PIECES = [*"ab3 .\n*_#>-|[]()`\\<&;\u200b", "<p>", "</p>", "<b>", "</b>", "&nbsp;", "1. ", "<!--"]
SOURCES = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('<span title="a > b">3</span><B>3</B>&#160;points', "33 points"),
        ("3\u200b3\u200bpoints, re\xadbounds&#8203;&amp;nbsp;too", "33 points, rebounds too"),
        ("__Al__ had ***33*** [points](http://a.b/c_(1)) `now`", "Al had 33 points now"),
        ("33<sup>1</sup> ![9 points](a.png)~~8~~ 101\\-95[^2]", "33  101-95"),
        ("<!DOCTYPE html><style>p{top:3px}</style><h1>Won</h1>\n<p>By 6</p>", "Won.\nBy 6"),
        (
            "---\ntitle: 9\n---\n# Won\nBy\n6:\n- one\n- two\n\n> Yes",
            "Won.\nBy 6:\none.\ntwo.\nYes",
        ),
        ("Top:\n1. Al\n2. Bo\n\nHe scored\n33. So", "Top:\nAl.\nBo.\nHe scored 33. So"),
        ("Won\n===\n\nOne<br>two<br><br>Three", "Won.\nOne two.\nThree"),
    ],
)
def test_what_a_reader_sees(source, text):
    assert plain_text(source).text == text


@pytest.mark.parametrize(
    "text", ["AT&T; <unk> had 3 < 4 * 2*3 .", "AT_&_T J.J._Vo `` won '' [ 3 ] ____ ( 5 - 9 )"]
)
def test_prose_stays_as_it_is(text):
    assert plain_text(text).text == text


@pytest.mark.parametrize(
    ("source", "old", "new", "fixed"),
    [
        ("**3**&nbsp;_points_.\n", "3 points", "1 point", "**1**&nbsp;_point_.\n"),
        ("<p>At <i>Tide</i>.</p>", "Tide", "A&B", "<p>At <i>A&amp;B</i>.</p>"),
        ("Al had 3.\n\nAl had **4**.", "Al had 3.\n", "", "Al had **4**."),
        ("Hi. <b>Al</b> had 3.\n\nBo won.", "Al had 3.\n", "", "Hi.\n\nBo won."),
        ("<p>A b.</p>\n<p><b>C</b> d.</p>\n<p>E.</p>", "C d.\n", "", "<p>A b.</p>\n<p>E.</p>"),
        ("# A won\n\n- B 3\n- C 4\n- D 5\n", "C 4.\n", "", "# A won\n\n- B 3\n- D 5\n"),
        ("# A won\n\nB had 3.\n", "A won.\n", "", "B had 3.\n"),
        ("**A b. C d.** E f.", "C d. ", "", "**A b.** E f."),
        ("[Al](u) won. He had *3*.", "Al won. He", "Al Vo", "Al Vo had *3*."),
        ("*Al* added 3.", "Al", "Al of the Foxes", "*Al of the Foxes* added 3."),
    ],
)
def test_a_change_keeps_the_layout(source, old, new, fixed):
    plain = plain_text(source)
    assert rewritten(plain, plain.text.replace(old, new)) == fixed


@given(SOURCES)
def test_every_word_leads_back_to_its_place(source):
    plain = plain_text(source)
    assert list(plain.starts) == sorted(plain.starts)
    for index, character in enumerate(plain.text):
        if character.isalnum():
            assert source[slice(*plain.span(index, index + 1))] == character


@given(SOURCES)
def test_a_changed_number_changes_nothing_else(source):
    plain = plain_text(f"<i>Al</i> had 77 points. {source}")
    assert rewritten(plain, plain.text.replace("77", "8")) == plain.source.replace("77", "8")


@given(st.lists(st.tuples(st.sampled_from([" ", "\n\n", "\n- "]), st.booleans()), max_size=8))
def test_any_sentences_can_go(choices):
    source = "Go." + "".join(f"{gap}**Al** had _{n}_." for n, (gap, _) in enumerate(choices))
    changed = plain_text(source).text
    for n in (n for n, (_, goes) in enumerate(choices) if goes):
        changed = changed.replace(f"Al had {n}. ", "").replace(f"Al had {n}.\n", "")
        changed = changed.removesuffix(f"Al had {n}.")
    fixed = rewritten(plain_text(source), changed.rstrip())
    assert plain_text(fixed).text.split() == changed.split()
    assert fixed.count("**") == 2 * changed.count("Al")

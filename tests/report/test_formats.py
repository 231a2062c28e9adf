import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from flap.report.content import Score, ScoreRow, ScoreTable
from flap.report.formats import as_csv, as_latex, as_markdown

TABLE = ScoreTable(
    "Scores",
    ["P %", "Change"],
    [
        ScoreRow("Ours", [Score(50, (40, 60), 1.5, 0.01), Score(-3, (-4, -2), None, 0.5)], "Test"),
        ScoreRow("Ours", [Score(52.22), None], "Test", published=True),
    ],
)
NAMES = st.text('a1 \n|&%$#_{}[]*<>\\~^`,"=+-@', max_size=12)


def named(name):
    return ScoreTable(name, [name], [ScoreRow(name, [Score(1)], name)], [name])


def test_markdown():
    assert as_markdown(TABLE).splitlines()[5:7] == [
        "| Ours | 50.00 ± 1.50\\* (40.00\N{EN DASH}60.00) | -3.00 (-4.00 to -2.00) |",
        "| *Ours (paper)* | *52.22* | *n/a* |",
    ]


def test_csv_says_whose_each_figure_is():
    assert as_csv(TABLE).splitlines()[1:] == [
        "Test,Ours,ours,P %,50,40,60,1.5,0.01",
        "Test,Ours,ours,Change,-3,-4,-2,,0.5",
        "Test,Ours,paper,P %,52.22,,,,",
    ]


def test_latex():
    latex = as_latex(TABLE)
    assert r"{Ours} & 50.00 $\pm$ 1.50$^*$ & $-$3.00 \\" in latex
    assert r"\textit{{Ours (paper)}} & \textit{52.22} & \textit{n/a} \\" in latex


@given(NAMES)
def test_a_name_stays_text(name):
    def markup(text, escaped, special):
        return re.findall(special, re.sub(escaped, "", text))

    table, plain = named(f"{name}a"), named("a")
    for render, escaped, special in [
        (as_markdown, r"\\.", r"[|*_`<\[\n]"),
        (as_latex, r"\\text[a-z]+\{\}|\\[&%$#_{}]", r"[\\&%$#_{}~^\n]"),
    ]:
        assert markup(render(table), escaped, special) == markup(render(plain), escaped, special)
    _, row = csv.reader(io.StringIO(as_csv(table)))
    assert len(row) == 9
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row)

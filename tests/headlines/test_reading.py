import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.reading import read_articles, write_articles

TEXT = 'A ferry, the "Marigold", rescued seven kayakers; all are well.'
FULL = Article(TEXT, "Ferry Saves 7", "Ferry Saves ____", "7", "Trans(seven)")
CELLS = [TEXT, "Ferry Saves 7", "Ferry Saves ____", "7", "Trans(seven)", "1"]
NUMHG = ["text", "summary", "cloze", "cloze_gt", "cloze_annotation", "need_reasoning"]


@pytest.fixture
def read(tmp_path):
    def read(name, content, *args, **options):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_articles(path, *args, **options)

    return read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numhg_as_spreadsheets_save_it(tmp_path, separator, encoding):
    path = tmp_path / "Articles.CSV"
    with path.open("w", encoding=encoding, newline="") as file:
        header = [name.upper() for name in NUMHG]
        csv.writer(file, delimiter=separator).writerows([["News"], [], header, CELLS, [""] * 6])
    assert read_articles(path) == [FULL]


def test_semeval_answers_keep_their_spelling(read):
    row = '{"news": "It was 6.0.", "masked headline": "A ____ Quake", "ans": 6.0}'
    assert read("a.json", f"[{row}]") == [
        Article("It was 6.0.", "A 6.0 Quake", "A ____ Quake", "6.0")
    ]
    assert read("a.jsonl", f"{row}\n\n{row}\n") == read("a.json", f"[{row}]") * 2


def test_plain_text_is_one_article_a_line(read):
    assert read("a.txt", f"[Updated] One.\n\n{TEXT}\n") == [
        Article("[Updated] One."),
        Article(TEXT),
    ]


def test_unquoted_tsv_keeps_its_quotation_marks(read):
    assert read("a.tsv", 'text\tid\n"No," she said.\t1\n') == [Article('"No," she said.')]


@pytest.mark.parametrize(
    ("given_fields", "completed"),
    [
        ({"title": "1,300 Flee"}, ("1,300 Flee", "____ Flee", "1,300")),
        ({"title": "2 Dead, 5 Hurt"}, ("2 Dead, 5 Hurt", None, None)),
        ({"title": "15 Flee, 5 Hurt", "answer": 5}, ("15 Flee, 5 Hurt", "15 Flee, ____ Hurt", "5")),
        ({"title": "1,300 Flee", "ans": 1300.0}, ("1,300 Flee", "____ Flee", "1,300")),
        ({"title": "9 Flee", "cloze": "____ Flee", "ans": 9.0}, ("9 Flee", "____ Flee", "9")),
        ({"title": "9 Flee", "cloze": "NA", "ans": "NaN"}, ("9 Flee", "____ Flee", "9")),
        ({"title": "______ Flee"}, (None, "____ Flee", None)),
        ({"title": "9 Flee", "cloze": "____ Flee"}, ("9 Flee", "____ Flee", "9")),
        ({"cloze": "____ Flee", "calculation": "Add(4,5)"}, ("9 Flee", "____ Flee", "9")),
        ({"title": "Many Flee", "summary": "3 things happened."}, ("Many Flee", None, None)),
    ],
)
def test_fields_are_completed_from_one_another(read, given_fields, completed):
    [article] = read("a.json", [{"body": TEXT, **given_fields}])
    assert (article.headline, article.masked_headline, article.answer) == completed


@pytest.mark.parametrize(
    "others",
    [
        {"cloze": "____ Flee", "answer": "unknown"},
        {"cloze": "____ Flee", "calculation": "Divide(1,0)"},
        {"cloze": "____ Flee", "title": "2 Flee", "answer": 3},
        {"cloze": "____ Flee", "title": ["a list"]},
        {"title": "___ Flee", "answer": "?"},
        {"title": "9 Flee", "answer": 9, "calculation": {}},
    ],
)
def test_answering_ignores_faults_in_fields_that_it_does_not_use(read, others):
    rows = [{"text": TEXT, **others}]
    assert read("a.json", rows, require=["masked_headline"])[0].masked_headline == "____ Flee"
    assert read("a.json", rows, require=["text"]) == [Article(TEXT)]
    with pytest.raises(InputError, match="row 1"):
        read("a.json", rows)


def test_a_fault_in_the_field_that_places_the_blank_is_still_refused(read):
    with pytest.raises(InputError, match="answer 'few' is not a number"):
        read("a.csv", "text,title,answer\nx,9 Flee,few\n", require=["masked_headline"])


def test_mapped_columns_win_over_usual_names(read):
    columns = {"text": "Summary", "headline": "hed"}
    assert read("a.csv", "text,summary,hed\nx,Story.,Hi\n", columns) == [Article("Story.", "Hi")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", " \n", {}, "a.csv: holds no articles"),
        ("a.csv", "words,title\nx,y\n", {}, "no header row names the column"),
        ("a.csv", "text,title\nx,y\nx,y,z\n", {}, "line 3: 3 fields, but the header has 2"),
        ("a.csv", 'text,title\n"x\ny",z\n"x,y\nz,w\n', {}, "line 4: a quotation mark is unclosed"),
        ("a.csv", "text,title,cloze,ans\nx,2 Go,___ Go,3\n", {}, "line 2: answer is 3, but"),
        ("a.csv", "text,title\nx,y\nx\n", {}, "line 3: the row ends before the field 'title'"),
        ("a.csv", "text,text\nx,y\n", {}, "two columns are called 'text'"),
        ("a.csv", "body,story\nx,y\n", {}, "text may be 'body' or 'story'"),
        ("a.csv", "news,title\n,y\n", {}, "line 2: news is empty"),
        ("a.csv", "text;ans\nx;2,5\n", {}, "line 2: answer '2,5' is not a number"),
        ("a.csv", "text\nx\n", {"columns": {"headline": "hed"}}, "no column 'hed' among 'text'"),
        ("a.csv", "text\nx\n", {"columns": {"title": "text"}}, "cannot map a column to 'title'"),
        ("a.txt", "x\n", {"require": ["masked_headline"]}, "line 1: masked_headline is missing"),
        ("a.csv", "text,cloze\nx,Hi\n", {"check_blanks": True}, "line 2: .* 'Hi' has none"),
        ("a.csv", "text,cloze\nx,___ in ___\n", {"require": ["masked_headline"]}, "has 2"),
        ("a.json", '[{"text": "x"},\n{', {}, "line 2, column 2: the JSON ends too soon"),
        ("a.json", '[{"text": "x"}, {"text": ["y"]}]', {}, "row 2: text must be text"),
        ("a.json", '[{"text": "x", "text": "y"}]', {}, "key .text.: given twice"),
        ("a.json", "[null]", {}, "row 1: expected an object"),
        pytest.param("a.json", "[" * 100_000, {}, "nested far too deeply", id="deep"),
        ("a.json", '{"format_version": 2, "articles": []}', {}, "format version 2"),
        ("a.jsonl", '\n{"text": "x", "calculation": "Divide(1,0)"}', {}, "line 2: .*by zero"),
    ],
)
def test_errors_name_their_cause(read, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read(name, content, **options)


@given(texts=st.lists(st.text().map(str.strip).filter(bool), min_size=1))
def test_written_articles_read_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.json"
    articles = [FULL, *map(Article, texts)]
    write_articles(path, articles)
    assert read_articles(path) == articles


def test_a_headlines_one_numeral_is_the_blank_unless_another_was_meant(read):
    rows, needed = "title,text\n{},x\n", ["masked_headline"]
    assert read("a.csv", rows.format("340 Oaks"), require=needed)[0].masked_headline == "____ Oaks"
    for headline in "2 Plant 340 Oaks", "__ Oaks on Route 9", "[MASK] Oaks on Route 9":
        with pytest.raises(InputError, match="masked_headline is missing"):
            read("a.csv", rows.format(headline), require=needed)

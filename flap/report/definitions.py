"""What each score means, by the heading of its column."""

import re

from flap.report.content import ScoreTable

_BY_HEADING = {
    "RG P": "Relation generation, precision. Of the records that the texts state, the percentage"
    " that the box score holds. A record is a player or team, a statistic and its value.",
    "RG #": "Relation generation, count. The true records that a text states, on average.",
    "CS P": "Content selection, precision. The percentage of a text's true records that the"
    " reference states too, as a mean over games.",
    "CS R": "Content selection, recall. The percentage of the reference's true records that the"
    " text states too, as a mean over games.",
    "CS F1": "The harmonic mean of CS P and CS R.",
    "CO": "Content ordering, from 0 to 100. It is 100 if a text states the reference's true records"
    " in the same order, and falls with the edit distance between the two lists.",
    "BLEU": "How many runs of one to four words the texts share with the references, from 0 to"
    " 100, with a penalty for short texts. It doesn't check facts.",
    "Contradicted": "The claims that the checker contradicts in a summary, on average."
    " Lower is better.",
    "Number P": "Number precision. The percentage of the texts' numbers that their tables give,"
    " directly or by a simple calculation.",
    "Numbers": "How many numbers a text states, on average. Read Number P beside it, as few"
    " numbers are easier to get right.",
    "Accuracy": "The percentage of rows with the right number. It must be written as in the"
    " reference, and be a written headline's only number.",
    "Copy": "Accuracy on the rows whose number the article states.",
    "Reasoning": "Accuracy on the rows whose number must be calculated or reworded.",
    "ROUGE-1": "The words that a text shares with its reference, as an F-score from 0 to 100.",
    "ROUGE-2": "The pairs of neighbouring words that a text shares with its reference, as an"
    " F-score from 0 to 100.",
    "ROUGE-L": "The longest sequence of words that a text and its reference have in the same"
    " order, as an F-score from 0 to 100.",
    "BERTScore P": "How close in meaning each word of a text is to the nearest in its reference,"
    " by RoBERTa. Unrelated texts score about 0, and equal ones 100.",
    "BERTScore R": "How close in meaning each word of the reference is to the nearest in the text,"
    " by RoBERTa. Unrelated texts score about 0, and equal ones 100.",
    "BERTScore F1": "BERTScore's precision and recall in one figure.",
    "MoverScore": "How little the meanings of a text's words must move to become the reference's,"
    " by DistilBERT. Equal texts score 100.",
    "Flagged": "The percentage of headlines with a number that can't be derived from the article."
    " Lower is better.",
}
_OF_A_SELECTOR = {
    "P": "Precision. The percentage of the selected cells that the references mention.",
    "R": "Recall. The percentage of the cells that the references mention that were selected.",
    "F1": "The harmonic mean of P and R.",
}
_OF_PRETRAINING = {
    "Mean": "The mean over the six kinds of question.",
    "MAX": "Which of some players has the most of a statistic?",
    "MAX_NUM": "What is the highest of their values?",
    "EXCEED": "Which of them have more than a given number?",
    "EXCEED_NUM": "Which of their values are above a given number?",
    "SORT": "What is the players' order, from the lowest value to the highest?",
    "SORT_NUM": "What are their values, from the lowest to the highest?",
}
_OPERATORS = {
    "Copy": "is copied from the article",
    "Trans": "is a word turned into digits, as 24 for two dozen",
    "Span": "counts something that the article names",
    "Paraphrase": "is restated in thousands, millions, billions or trillions",
    "Round": "is rounded",
    "SRound": "is cut short without rounding",
    "Add": "is a sum",
    "Subtract": "is a difference",
    "Multiply": "is a product",
    "Divide": "is a quotient",
}
_OPERATOR_AND_ROWS = re.compile(r"(\w+) \(([\d,]+)\)")


def definitions_of(table: ScoreTable) -> dict[str, str]:
    """The meaning of each column that has one, in order. The table's own come before ours."""
    known = dict(_BY_HEADING)
    # Alone, a heading such as "F1" or "Mean" could be of anything.
    for together in _OF_A_SELECTOR, _OF_PRETRAINING:
        if together.keys() <= set(table.columns):
            known |= together
    known |= table.definitions
    meanings = {column: known.get(column, _of_an_operator(column)) for column in table.columns}
    return {column: meaning for column, meaning in meanings.items() if meaning}


def _of_an_operator(heading: str) -> str:
    match = _OPERATOR_AND_ROWS.fullmatch(heading)
    if not match or match[1] not in _OPERATORS:
        return ""
    return f"Accuracy on the rows whose number {_OPERATORS[match[1]]}: {match[2]} here."

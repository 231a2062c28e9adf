"""A text made without a model, as the control that a model should beat."""

from flap.tables.table import Cell, Table
from flap.tables.values import amounts, name_columns, spoken


def template_text(table: Table) -> str:
    """The title, then the first, highest and lowest rows of the first column of numbers."""
    sentences = [f"This table shows {table.title.rstrip('.')}."] if table.title else []
    values, names = amounts(table), name_columns(table)
    columns = [cell.column for cell, amount in values.items() if not amount.is_label]
    first = min(columns, default=None)
    cells = [cell for cell in values if cell.column == first]
    if cells:
        what = table.header[cells[0].column] or "The value"

        def stated(cell: Cell) -> str:
            name = " ".join(filter(None, (table[Cell(cell.row, column)] for column in names)))
            return spoken(values[cell]) + f" for {name}" * bool(name)

        sentences.append(f"{what} was {stated(cells[0])}.")
        for word, pick in (("highest", max), ("lowest", min)) if len(cells) > 1 else ():
            cell = pick(cells, key=lambda each: values[each].size)
            sentences.append(f"The {word} was {stated(cell)}.")
    return " ".join(" ".join(sentences).split())

"""`target=cells`: the model writes references to cells, and the table fills them in."""

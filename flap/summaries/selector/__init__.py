"""The content selector: which cells of a table deserve a mention."""

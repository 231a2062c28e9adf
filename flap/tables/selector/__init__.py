"""Which of a table's cells a text would state."""

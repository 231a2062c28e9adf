"""Box scores as tables: CSV and TSV, from sports sites and from spreadsheets."""

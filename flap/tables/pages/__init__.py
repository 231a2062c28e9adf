"""What the reports on tables show."""

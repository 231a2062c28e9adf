"""What the reports on articles show."""

"""What the reports on games show."""

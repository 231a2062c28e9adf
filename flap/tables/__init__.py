"""Any table to text."""

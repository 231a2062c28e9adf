"""Every table and figure of the two papers."""

"""Training rows of our own, for the calculations that real headlines seldom show."""

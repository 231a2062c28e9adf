"""Plan, then write: a planner arranges true facts in parts, and BART words each part."""

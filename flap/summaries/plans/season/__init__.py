"""The parts of a plan that tell of other games: form, and what comes next."""

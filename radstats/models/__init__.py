"""Models, their fits, cutoffs and saved files; clinical rules."""

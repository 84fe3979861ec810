"""Statistics for a censored time to an event, on plain arrays."""

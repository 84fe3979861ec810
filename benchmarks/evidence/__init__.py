"""A simulation study of the defaults, against known truth."""

"""Files, joins, formulas and the sample that steps and models learn from."""

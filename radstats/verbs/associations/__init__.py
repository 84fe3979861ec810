"""Univariable beside multivariable ratios."""

"""Regressions and measures of an outcome with three or more classes, coded from 0."""

"""Formulas: formulaic parses them, and a fixed list of functions evaluates them."""

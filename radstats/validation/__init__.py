"""Verbs that measure a model on patients it did not learn from."""

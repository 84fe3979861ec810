"""Verbs that describe data without fitting a model."""

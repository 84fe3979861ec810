"""Penalised logistic and Cox regression, solved for many resamples at a time."""

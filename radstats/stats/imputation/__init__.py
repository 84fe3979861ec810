"""Missing predictors: draws for training rows, and expected values for any row."""

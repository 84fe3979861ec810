"""Steps: each learns on training rows, applies to any rows and reports what it did."""

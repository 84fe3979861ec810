"""Models of an outcome with three or more classes."""

"""An outcome of three or more classes, with or without an order."""

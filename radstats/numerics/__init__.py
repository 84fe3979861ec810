"""Numerical kernels, resampling plans and the parallel runner."""

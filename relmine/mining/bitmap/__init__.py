"""Counting in memory, with Numba kernels over bitmaps. Importing this package's modules imports Numba."""

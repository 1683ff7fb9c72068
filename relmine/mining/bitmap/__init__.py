"""This package counts in memory, with Numba kernels over bitmaps. Importing its modules imports Numba."""

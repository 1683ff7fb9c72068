"""This counter runs the bitmap kernels on the executors of a Spark cluster."""

"""The bitmap counter on the executors of a Spark cluster."""

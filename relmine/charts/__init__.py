"""Each chart, defined once for `--plot`, `.plot()` and the report."""

"""Decision trees, grown from histograms."""

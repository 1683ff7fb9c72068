"""Correlation, trees and clusters, all on one feature table."""

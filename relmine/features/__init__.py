"""A feature table has a row for each case, for correlation, trees and clusters."""

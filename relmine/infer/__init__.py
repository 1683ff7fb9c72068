"""Inference works out which rows are the order lines and what part each column plays."""

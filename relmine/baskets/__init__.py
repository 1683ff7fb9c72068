"""These modules turn a model into baskets of numbered items that can be counted."""

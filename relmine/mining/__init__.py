"""From baskets to frequent itemsets and rules."""

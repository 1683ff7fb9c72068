"""These modules go from counted baskets to frequent itemsets and rules. They know only numbers and counts."""

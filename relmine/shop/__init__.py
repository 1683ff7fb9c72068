"""This package creates the Customers/Orders/Products schema, loads files into it, and builds the example shop."""

"""The Customers/Orders/Products schema, loading files into it, and the example shop."""

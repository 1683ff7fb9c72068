"""Not every row of a shop's data is a sale. These modules find the rows that are none, and what the others earned."""

"""When jobs are due, and what nodes need to run them."""

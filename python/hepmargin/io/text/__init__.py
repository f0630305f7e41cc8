"""Text tables, such as CSV, as people and programs save them."""

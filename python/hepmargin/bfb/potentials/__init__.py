"""A scalar potential: its quartic terms, its symmetries, and the catalogue of known ones."""

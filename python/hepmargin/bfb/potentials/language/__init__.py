"""Turns a potential's text, or a SymPy expression, into exact polynomials."""

"""Bayesian networks that learn an oracle's labels."""

"""Figures of results. Each module imports Matplotlib, so none is loaded here."""

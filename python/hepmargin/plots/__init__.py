"""Figures of results. They need no display, and leave Matplotlib's global state alone."""

"""Labelling scans, and training, drawing and exporting a BFB classifier."""

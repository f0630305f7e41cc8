"""The rows of every_feature.py. Their work imports what it needs, so that a first call pays for it."""

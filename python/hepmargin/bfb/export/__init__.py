"""Writes a trained classifier for TMVA, Keras and C++. It knows a classifier only by its stored entries."""

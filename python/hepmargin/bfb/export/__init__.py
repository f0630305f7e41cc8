"""Writes a trained classifier for TMVA, Keras and C++."""

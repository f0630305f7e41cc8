"""Training a classifier by pool-based active learning."""

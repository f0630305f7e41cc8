"""Oracles, which label a point by minimising its potential."""

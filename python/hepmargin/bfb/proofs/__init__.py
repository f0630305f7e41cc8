"""Proofs that a point is bounded or not: found numerically, and checked in exact arithmetic."""

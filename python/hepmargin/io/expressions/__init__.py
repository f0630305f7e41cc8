"""Cuts and derived variables, written as for TTree::Draw."""

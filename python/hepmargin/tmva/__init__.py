"""Loading the TMVA plugin into PyROOT."""

"""Training an SVM on files of events, and applying one to them."""

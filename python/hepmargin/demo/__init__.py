"""The demo: both classifiers trained, evaluated in a Factory and applied by a Reader."""

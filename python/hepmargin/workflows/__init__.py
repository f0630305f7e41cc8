"""Whole jobs on files, which join the readers, the models and the reports. The command line calls these."""

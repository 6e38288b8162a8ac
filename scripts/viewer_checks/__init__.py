"""The checks of `check_viewer.py`, a file for each job of the viewer."""

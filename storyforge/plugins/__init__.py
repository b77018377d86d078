"""Discovers and installs plug-ins, runs their hooks, and stores the resulting media."""

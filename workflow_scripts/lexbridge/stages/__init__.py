"""Typed functions from files to files, which the tasks and the rules both call."""

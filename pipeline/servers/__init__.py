"""Servers that run on this machine when the user names none."""

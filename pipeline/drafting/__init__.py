"""A first job file for a database, from what it holds."""

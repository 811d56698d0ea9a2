"""Users' node and edge files, read into tables."""

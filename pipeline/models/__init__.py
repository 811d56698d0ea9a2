"""Graph encoders and their trainer."""

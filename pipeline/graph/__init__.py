"""From tables to DGL graphs: features, splits and the neighbour sum."""

"""Graph neural networks on a social network in Neo4j."""

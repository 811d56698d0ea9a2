"""All that talks to Neo4j: extracting, publishing, run records and loading."""

// The procedure stores 32-bit floats, where SET would take twice the space.
CALL db.create.setNodeVectorProperty(n, $embedding, $embeddings[row])

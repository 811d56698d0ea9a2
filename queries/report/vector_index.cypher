// The nodes most like one node
CYPHER 5
MATCH (n:@label {@key: @value})
CALL db.index.vector.queryNodes(@index, 11, n.@embedding) YIELD node, score
WHERE node <> n
RETURN node.@key AS key, 2 * score - 1 AS cosine

// The suggestions for one node, less those that it has been linked to since
MATCH (n:@label {@key: @value})-[s:@name]->(other)
WHERE NOT EXISTS { (n)-[:@type]-@arrow(other) }
WITH other, max(s.score) AS score
WHERE score IS NOT NULL
RETURN other.@other_key AS key, score
ORDER BY score DESC

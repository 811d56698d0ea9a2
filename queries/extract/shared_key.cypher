MATCH (n:@label)
WHERE n.@key IS NOT NULL
WITH n.@key AS key, count(*) AS nodes
WHERE nodes > 1
RETURN key, nodes
LIMIT 1

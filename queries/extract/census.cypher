MATCH (n:@label)
WHERE @where
RETURN valueType(n.@key) AS type, count(*) AS nodes, min(n.@key) AS first

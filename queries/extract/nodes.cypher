MATCH (n:@label)
WHERE n.@key >= $_first AND @where
WITH n ORDER BY n.@key LIMIT $_size
WITH collect(n) AS page
RETURN [n IN page | n.@key] AS keys, [@columns] AS columns

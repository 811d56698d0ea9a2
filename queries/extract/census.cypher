@chosen
WITH DISTINCT n
RETURN valueType(n.@key) AS type, count(*) AS nodes, min(n.@key) AS first

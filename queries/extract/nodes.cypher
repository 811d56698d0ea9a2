// One row of columns. A list comprehension keeps the nulls that collect() would drop.
MATCH (n:@label)
WHERE n.@key >= $first AND @where
WITH n ORDER BY n.@key LIMIT $size
WITH collect(n) AS page
RETURN [n IN page | n.@key] AS keys,
       [name IN $properties | [n IN page | n[name]]] AS columns

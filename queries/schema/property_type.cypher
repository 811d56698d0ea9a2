MATCH @pattern
WHERE it.@name IS NOT NULL
RETURN valueType(it.@name) AS type
LIMIT 1

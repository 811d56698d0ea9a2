UNWIND $_keys AS _key
MATCH (n:@label {@key: _key})
USING INDEX SEEK n:@label(@key)
WHERE @where
WITH collect(n) AS page
RETURN [n IN page | n.@key] AS keys, [@columns] AS columns

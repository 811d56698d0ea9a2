UNWIND $keys AS key
OPTIONAL MATCH (n:@label {@key: key})
USING INDEX SEEK n:@label(@key)
WITH key WHERE n IS NULL
RETURN collect(key) AS keys

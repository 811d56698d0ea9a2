UNWIND range(0, size($keys) - 1) AS row
OPTIONAL MATCH (old:@label {@key: $keys[row]})
USING INDEX SEEK old:@label(@key)
WITH row, count(old) > 0 AS existed
MERGE (n:@label {@key: $keys[row]})
SET n += $properties[row]
@more_labels
RETURN count(CASE WHEN NOT existed THEN 1 END) AS created

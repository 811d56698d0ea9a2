UNWIND range(0, size($keys) - 1) AS row
WITH row, EXISTS { (:@label {@key: $keys[row]}) } AS existed
MERGE (n:@label {@key: $keys[row]})
SET n += $properties[row]
RETURN count(CASE WHEN NOT existed THEN 1 END) AS created

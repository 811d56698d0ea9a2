UNWIND range(0, size($keys) - 1) AS row
MATCH (source:@label {@key: $keys[row]})
RETURN collect(row) AS rows, collect(COUNT { (source)-[:@type]->() }) AS degrees

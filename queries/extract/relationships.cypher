UNWIND range(0, size($keys) - 1) AS row
MATCH (:@source_label {@source_key: $keys[row]})-[r:@type]->(target:@target_label)
WHERE target.@target_key IS :: @key_type NOT NULL AND @where
RETURN collect(row) AS rows, collect(target.@target_key) AS targets @columns

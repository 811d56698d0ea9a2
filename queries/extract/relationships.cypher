// The hint and the CASE leave the planner one way in. With the stale statistics that follow a
// load, it would scan the targets once for each source.
UNWIND range(0, size($keys) - 1) AS row
MATCH (source:@source_label {@source_key: $keys[row]})-[r:@type]->(target)
USING INDEX SEEK source:@source_label(@source_key)
WHERE CASE WHEN target:@target_label THEN target.@target_key IS :: @key_type NOT NULL END
  AND @where
RETURN collect(row) AS rows, collect(target.@target_key) AS targets @columns

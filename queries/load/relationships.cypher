// A row stands for `copies` alike rows of the file. Only those that are lacking are created.
UNWIND range(0, size($sources) - 1) AS row
MATCH (source:@source_label {@source_key: $sources[row]}), (target:@target_label {@target_key: $targets[row]})
USING INDEX SEEK source:@source_label(@source_key)
USING INDEX SEEK target:@target_label(@target_key)
WITH source, target, $properties[row] AS properties, $copies[row] AS copies
WITH source, target, properties, copies - COUNT {
  (source)-[r:@type]->(target)
  WHERE all(name IN $names WHERE
    coalesce(r[name] = properties[name], r[name] IS NULL AND properties[name] IS NULL))
} AS lacking
UNWIND range(1, lacking) AS copy
CREATE (source)-[r:@type]->(target)
SET r = properties
RETURN count(*) AS created

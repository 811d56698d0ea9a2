// Suggestions that stay are updated, which is several times faster than making them again.
WITH n, $starts[row] AS start, $targets[row] AS targets
CALL (n, start, targets) {
  MATCH (n)-[old:@owned_types]->(other)
  WHERE old.run STARTS WITH $prefix
  WITH old, CASE WHEN old:@type AND other:@other_label THEN other.@other_key END AS key
  WITH old, CASE WHEN key IN targets
    THEN [place IN range(0, size(targets) - 1) WHERE targets[place] = key][0] END AS place
  WITH place, collect(old) AS olds
  FOREACH (old IN olds[CASE WHEN place IS NULL THEN 0 ELSE 1 END..] | DELETE old)
  WITH place, olds[0] AS old
  WHERE place IS NOT NULL
  SET old += @suggestion
  RETURN collect(place) AS kept
}
CALL (n, start, targets, kept) {
  UNWIND [place IN range(0, size(targets) - 1) WHERE NOT place IN kept] AS place
  MATCH (other:@other_label {@other_key: targets[place]})
  USING INDEX SEEK other:@other_label(@other_key)
  CREATE (n)-[:@type @suggestion]->(other)
  RETURN count(*) AS made
}
WITH size(kept) + made AS links

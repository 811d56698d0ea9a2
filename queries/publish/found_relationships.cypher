// Each row's relationship. One that has got a twin since the read cannot be told from it.
UNWIND range(0, size($sources) - 1) AS row
MATCH (source:@label {@key: $sources[row]})
USING INDEX SEEK source:@label(@key)
CALL (source, row) {
  MATCH (target:@other_label {@other_key: $targets[row]})
  USING INDEX SEEK target:@other_label(@other_key)
  RETURN [(source)-[r:@type]-@arrow(target) WHERE @same_key | r] AS found
}
WITH row, found[0] AS n
WHERE size(found) = 1

// The rows whose nodes hold all that this run wrote, as far as can be told without reading it.
UNWIND range(0, size($keys) - 1) AS row
MATCH (n:@label {@key: $keys[row]})
USING INDEX SEEK n:@label(@key)
WHERE n.@stamp = $run AND size([name IN $outputs WHERE n[name] IS NOT NULL]) = $filled[row]
  AND @link_count = $lengths[row]
RETURN collect(row) AS rows

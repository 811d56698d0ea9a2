// No label is asked for: a node may have lost its label or its key since it was written.
MATCH (n)
WHERE NOT coalesce(n.@stamp = $run AND (@covered), false)
  AND (@ours OR size(@own_links) > 0)
RETURN elementId(n) AS id

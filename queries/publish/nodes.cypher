// A node's results are replaced whole. One that holds someone else's values is left alone.
@make_groups
UNWIND range(0, size($keys) - 1) AS row
MATCH (n:@label {@key: $keys[row]})
USING INDEX SEEK n:@label(@key)
WITH n, row, @ours AS ours
WHERE ours OR all(name IN $outputs WHERE n[name] IS NULL)
SET n += CASE WHEN ours THEN $retired ELSE {} END, n.@stamp = $run @values
WITH n, row
@embedding
@links
RETURN [count(*), @link_count] AS answer

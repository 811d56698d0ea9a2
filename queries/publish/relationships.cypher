@found
WITH n, row, @ours AS ours
WHERE ours OR all(name IN $outputs WHERE n[name] IS NULL)
SET n += CASE WHEN ours THEN $retired ELSE {} END, n.@stamp = $run @values
RETURN count(*) AS answer

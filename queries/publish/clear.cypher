// An element id may have passed to a new node, which then holds nothing of this job's.
UNWIND $ids AS id
MATCH (n)
WHERE elementId(n) = id
FOREACH (r IN @own_links | DELETE r)
WITH n
WHERE @ours
SET n += $retired
RETURN count(*) AS answer

// An element id may have passed to a new node, which then holds nothing of this job's.
UNWIND $ids AS id
MATCH (n)
WHERE elementId(n) = id
FOREACH (r IN @own_links | DELETE r)
WITH n
WHERE @ours
SET n += $retired
// A group node that someone has added to stays.
WITH n, labels(n) IN [label IN $groups | [label]] AND size(keys(n)) = 1 AND NOT EXISTS { (n)--() } AS bare
FOREACH (group IN CASE WHEN bare THEN [n] ELSE [] END | DELETE group)
RETURN count(*) AS answer

UNWIND $ids AS id
MATCH ()-[n]->()
WHERE elementId(n) = id AND @ours
SET n += $retired
RETURN count(*) AS answer

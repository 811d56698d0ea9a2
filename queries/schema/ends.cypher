MATCH (a:@label)-[:@type]->(b)
WITH a, b LIMIT $most
RETURN labels(a) AS source, labels(b) AS target, count(*) AS found,
       count(CASE WHEN a <> b AND EXISTS { (b)-[:@type]->(a) } THEN 1 END) AS returned,
       count(CASE WHEN a = b THEN 1 END) AS loops

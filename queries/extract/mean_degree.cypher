// Both counts come from Neo4j's statistics, without a scan.
CALL () { MATCH (n:@label) RETURN count(n) AS nodes }
CALL () { MATCH (:@label)-[r:@type]->() RETURN count(r) AS relationships }
RETURN relationships / (nodes + 1) AS degree

// Each count comes from Neo4j's statistics, without a scan.
CALL () { MATCH (n:@label) RETURN count(n) AS nodes }
CALL () { MATCH (:@label)-[r:@type]->() RETURN count(r) AS outgoing }
CALL () { MATCH (:@label)<-[r:@type]-() RETURN count(r) AS incoming }
RETURN nodes, outgoing, incoming

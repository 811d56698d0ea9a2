// Who is similar to this person? The index's score is (1 + cosine) / 2.
CYPHER 5
MATCH (person:DemoUser {id: $id})
WITH person, person.demo_friends_embedding AS embedding
WHERE embedding IS NOT NULL
CALL db.index.vector.queryNodes('demo_friends_embedding', 6, embedding) YIELD node, score
WHERE node <> person
RETURN node.id AS id, node.name AS name, 2 * max(score) - 1 AS cosine
ORDER BY cosine DESC
LIMIT 5

// Who should this person follow? Those whom they have followed since the run are left out.
MATCH (person:DemoUser {id: $id})-[suggestion:PREDICTED_DEMO_FRIENDS]->(other)
WHERE NOT EXISTS { (person)-[:FOLLOWS]->(other) }
// During a publish, a suggestion can vanish or show twice while it is being read.
WITH other, max(suggestion.score) AS score, min(suggestion.rank) AS rank
WHERE score IS NOT NULL AND rank IS NOT NULL
RETURN other.id AS id, other.name AS name, score
ORDER BY rank
LIMIT 10

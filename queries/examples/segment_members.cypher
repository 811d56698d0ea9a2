// Who has no segment yet, and is most surely in this one?
MATCH (person:DemoUser {demo_segments_prediction: $segment})
WITH person, person.demo_segments_confidence AS confidence
WHERE person.segment IS NULL AND confidence IS NOT NULL
RETURN person.id AS id, person.name AS name, confidence
ORDER BY confidence DESC
LIMIT 10

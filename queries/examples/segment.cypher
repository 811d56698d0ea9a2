// What segment is this person in?
MATCH (person:DemoUser {id: $id})
WITH person, person.demo_segments_prediction AS predicted,
     person.demo_segments_confidence AS confidence
WHERE predicted IS NOT NULL AND confidence IS NOT NULL
RETURN person.name AS name, predicted, confidence

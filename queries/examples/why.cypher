// Why is each of them suggested?
MATCH (person:DemoUser {id: $id})-[suggestion:PREDICTED_DEMO_FRIENDS]->(other)
WITH other, collect(properties(suggestion))[0] AS why
WHERE why.reason IS NOT NULL
RETURN other.name AS name, why.reason AS reason, why.mutual AS mutual,
       COLLECT { MATCH (friend:DemoUser) WHERE friend.id IN why.via RETURN friend.name } AS through
ORDER BY why.rank

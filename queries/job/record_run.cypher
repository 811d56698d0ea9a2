MERGE (job)-[:RAN]->(run:GnnRun {id: $run.id})
SET run += $run
RETURN true AS answer

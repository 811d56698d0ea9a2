FOREACH (run IN [(job)-[:RAN]->(run:GnnRun) | run] | DETACH DELETE run)
DETACH DELETE job
RETURN true AS answer

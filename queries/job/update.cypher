SET job += $changes, job.seq = job.seq + 1
FOREACH (properties IN $runs |
  MERGE (job)-[:RAN]->(run:GnnRun {id: properties.id})
  SET run += properties)
RETURN properties(job) AS answer

MATCH (:GnnJob {name: $job})-[:RAN]->(run:GnnRun)
WHERE $id IS NULL OR run.id = $id
RETURN run.format AS format, run.status AS status, run.record AS record,
       run.last_score AS last_score
ORDER BY run.read_at DESC
LIMIT $most

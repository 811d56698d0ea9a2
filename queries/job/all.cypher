MATCH (job:GnnJob)
RETURN properties(job) AS job

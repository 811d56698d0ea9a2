MERGE (job:GnnJob {name: $job})
ON CREATE SET job += $fresh
SET job.lock = true
REMOVE job.lock
WITH job
WHERE job.token IS NULL OR job.token = $token OR job.lease_until < datetime.realtime()
SET job.token = $token, job.lease_until = datetime.realtime() + duration({milliseconds: $lease})
RETURN properties(job) AS job

MATCH (job:GnnJob {name: $job})
SET job.lock = true
REMOVE job.lock
WITH job
WHERE job.token = $token
REMOVE job.token, job.lease_until

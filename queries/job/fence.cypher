// The write lock comes first: a check without it would let a stale writer through.
MATCH (job:GnnJob {name: $job})
SET job.lock = true
REMOVE job.lock
WITH job
WHERE job.token = $token
SET job.lease_until = datetime.realtime() + duration({milliseconds: $lease})
WITH job
CALL (job) {
@work
}
RETURN answer

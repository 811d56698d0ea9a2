// Run this before and after other queries. If it answers both times, with the same seq, then
// all that they read is of this one run.
MATCH (job:GnnJob {name: $job, state: 'complete'})
RETURN job.seq AS seq, job.live_run AS run

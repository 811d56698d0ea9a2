"""Other ways to do a job. Each is run as `python -m benchmarks.peers.<name> JOB`."""

"""What a person reads to judge a run: a page of its own, and the artifacts in Prefect."""

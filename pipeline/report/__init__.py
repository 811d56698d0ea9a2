"""What a run has to show: one content, for the HTML page and for Prefect's artifacts."""

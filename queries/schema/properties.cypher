// Enough to offer the near match of a misspelt name.
MATCH @pattern
WITH it LIMIT 10000
UNWIND keys(it) AS name
RETURN collect(DISTINCT name) AS names

MATCH (n:@label)
WHERE NOT @ours
RETURN count(*) AS found

MATCH ()-[r:@type]->()
WHERE NOT coalesce(r.run STARTS WITH $prefix, false)
RETURN count(*) AS found

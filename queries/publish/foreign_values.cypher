// A stamped node counts under any label, as a sweep would take the property off it.
MATCH @pattern
WHERE n.@name IS NOT NULL AND CASE WHEN @ours THEN NOT $adopt ELSE n:@label END
RETURN count(*) AS found

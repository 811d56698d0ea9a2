// The predicted classes of one node's relationships
MATCH (n:@label {@key: @value})-[r:@type]-()
RETURN r.@name AS prediction, count(*) AS relationships

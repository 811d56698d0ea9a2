// The prediction for one node
MATCH (n:@label {@key: @value})
RETURN n.@name AS prediction

// The predicted classes of some groups
MATCH (g:@group)
RETURN g.key AS key, g.@name AS prediction
LIMIT 10

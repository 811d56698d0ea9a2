RETURN EXISTS { MATCH @pattern WHERE it.@name IS NOT NULL } AS found

, n.@name = $values.@name[row]

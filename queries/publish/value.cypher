, n.@name = $values.@column[row]

coalesce(r.@name = $keys[row], r.@name IS NULL AND $keys[row] IS NULL)

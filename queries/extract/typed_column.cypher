{
  values: [value IN [it IN page | it.@name] | CASE
    WHEN value IS :: LIST<ANY> THEN [value IN value | @as_number]
    ELSE @as_number
  END],
  types: COLLECT {
    UNWIND page AS it
    WITH DISTINCT valueType(it.@name) AS type
    RETURN [type, size([it IN page WHERE valueType(it.@name) = type])]
  }
}

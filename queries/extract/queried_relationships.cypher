// properties() hides the values' types from Neo4j 2026, which would refuse to test for others.
CALL () {
@query
}
WITH * WHERE @near:@near_label AND @near.@near_key IN $_keys
  AND @far:@far_label AND @far.@far_key IS :: @key_type NOT NULL
WITH collect(@near.@near_key) AS near, collect(@far.@far_key) AS far, collect(properties({@values})) AS page
RETURN near, far, [@columns] AS columns

// The hint and the CASE leave the planner one way in. With the stale statistics that follow a
// load, it would scan the far nodes once for each near one.
UNWIND range(0, size($_keys) - 1) AS _row
MATCH (_near:@near_label {@near_key: $_keys[_row]})@left[r:@type]@right(_far)
USING INDEX SEEK _near:@near_label(@near_key)
WHERE CASE WHEN _far:@far_label THEN _far.@far_key IS :: @key_type NOT NULL END
  AND @where
WITH collect(_row) AS rows, collect(_far.@far_key) AS far, @page AS page
RETURN rows, far, [@columns] AS columns

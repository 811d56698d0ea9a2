// Temporal values become seconds here, as the driver would make an object of each.
, [time IN [r IN collect(r) | r.@time] | CASE
    WHEN time IS NULL THEN null
    WHEN time IS :: ZONED DATETIME THEN time.epochMillis / 1000.0
    WHEN time IS :: LOCAL DATETIME
      THEN datetime({datetime: time, timezone: 'UTC'}).epochMillis / 1000.0
    WHEN time IS :: DATE THEN datetime({date: time, timezone: 'UTC'}).epochMillis / 1000.0
    ELSE time
  END] AS time
, count(CASE WHEN r.@time IS :: DATE | LOCAL DATETIME | ZONED DATETIME THEN r.@time END) AS dates

// Temporal values become milliseconds, and points three numbers, as the driver would make an
// object of each.
CASE
  WHEN value IS NULL THEN null
  WHEN value IS :: ZONED DATETIME THEN value.epochMillis
  WHEN value IS :: LOCAL DATETIME THEN datetime({datetime: value, timezone: 'UTC'}).epochMillis
  WHEN value IS :: DATE THEN datetime({date: value, timezone: 'UTC'}).epochMillis
  WHEN value IS :: LOCAL TIME | ZONED TIME
    THEN ((value.hour * 60 + value.minute) * 60 + value.second) * 1000 + value.millisecond
  WHEN value IS :: DURATION
    THEN value.months * 2629746000 + value.days * 86400000 + value.milliseconds
  WHEN NOT value IS :: POINT THEN value
  WHEN value.crs STARTS WITH 'wgs' THEN [
    cos(radians(value.y)) * cos(radians(value.x)),
    cos(radians(value.y)) * sin(radians(value.x)),
    sin(radians(value.y))
  ]
  ELSE [value.x, value.y, CASE WHEN value.crs ENDS WITH '3d' THEN value.z ELSE 0.0 END]
END

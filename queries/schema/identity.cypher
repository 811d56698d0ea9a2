CALL db.info() YIELD id
RETURN id, datetime.realtime().epochMillis AS now

CALL db.awaitIndex($name, 86400)

CALL () {
  UNWIND $keys AS key
  OPTIONAL MATCH (n:@label {@key: key})
  USING INDEX SEEK n:@label(@key)
  WITH key, n WHERE n IS NULL
  CREATE (:@label {@key: key})
}

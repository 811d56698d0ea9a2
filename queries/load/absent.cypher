UNWIND $keys AS key
WITH key WHERE NOT EXISTS { (:@label {@key: key}) }
RETURN collect(key) AS keys

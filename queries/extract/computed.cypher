// properties() hides the values' types from Neo4j 2026, which would refuse to test for others.
@chosen
WITH collect(DISTINCT properties({@values})) AS page
RETURN [it IN page | it.@key] AS keys, [@columns] AS columns

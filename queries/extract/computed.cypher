@chosen
WITH collect(DISTINCT {@values}) AS page
RETURN [it IN page | it.@key] AS keys, [@columns] AS columns

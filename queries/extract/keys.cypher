@chosen
RETURN collect(DISTINCT n.@key) AS keys

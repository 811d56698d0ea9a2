@found
WITH n, row
WHERE n.@stamp = $run AND size([name IN $outputs WHERE n[name] IS NOT NULL]) = $filled[row]
RETURN collect(row) AS rows, collect(elementId(n)) AS ids

MATCH @pattern
WITH it LIMIT $most
WITH collect(it) AS page
RETURN size(page) AS size, [@columns] AS columns

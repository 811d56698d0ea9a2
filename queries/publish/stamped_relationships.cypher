MATCH ()-[n:@types]->()
WHERE @ours
RETURN collect(elementId(n)) AS ids

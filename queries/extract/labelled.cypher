MATCH (n:@label)
WHERE @where

MATCH (n:@first_label:@second_label)
RETURN collect([n.@first_key, n.@second_key]) AS keys

SET n:@labels

(n:@label AND n.@key IN @keys)

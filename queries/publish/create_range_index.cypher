CREATE RANGE INDEX @name FOR (n:@label) ON n.@property

[(n)-[r:@owned_types]->() WHERE r.run STARTS WITH $prefix | r]

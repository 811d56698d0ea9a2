any(stamp IN $stamps WHERE coalesce(n[stamp] STARTS WITH $prefix, false))

, [r IN collect(r) | r.@weight] AS weight

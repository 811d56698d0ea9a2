// The run that one node's results came from
MATCH (n:@label {@key: @value})
MATCH (run:GnnRun {id: n.@name})
RETURN run.id AS run, run.read_at AS read_at, run.predictor AS predictor

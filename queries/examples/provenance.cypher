// Where did this person's suggestions come from?
MATCH (person:DemoUser {id: $id})
WITH person.demo_friends_run AS id
MATCH (:GnnJob {name: 'demo_friends'})-[:RAN]->(run:GnnRun {id: id})
RETURN run.id AS run, run.read_at AS read_at, run.predictor AS predictor, run.status AS status

"""`socialgnn demo`: a generated network, both main jobs, and Cypher on their results."""

from pathlib import Path

from socialgnn.flows import terminal
from socialgnn.flows.servers import embedded_servers, ignore_the_environment
from socialgnn.job_file import read_job
from socialgnn.progress import say
from socialgnn.queries import cypher

JOB_FILES = [Path(__file__).with_name(f"demo_{name}.toml") for name in ("friends", "segments")]
_QUESTIONS = {
    "who_to_follow": "Who should {name} follow?",
    "why": "Why those?",
    "segment": "What segment is {name} in?",
    "similar": "Who is similar to {name}?",
}


def demo() -> int:
    ignore_the_environment()
    with embedded_servers() as servers:
        from socialgnn.database.connecting import connect
        from socialgnn.database.load import load
        from socialgnn.demo_network import demo_network
        from socialgnn.flows.launching import launch

        network = demo_network()
        (people,) = network.nodes
        with connect() as database:
            say(f"Loading {len(people.keys):,} generated people and who they follow.")
            load(database, network)
            for path in JOB_FILES:
                terminal.line()
                terminal.show_outcome(launch(servers, "run", read_job(path), force=True))
            # Someone whose segment is unknown, so that the prediction is news.
            person = people.columns["segment"].index(None)
            for example, question in _QUESTIONS.items():
                terminal.line()
                terminal.line(question.format(name=people.columns["name"][person]))
                terminal.table(database.read(cypher(f"examples/{example}"), id=person))
    terminal.line()
    terminal.line('Ask your own: socialgnn query "MATCH (n:DemoUser) RETURN n.name LIMIT 5"')
    terminal.line("Draft a job of your own for this network: socialgnn init mine.toml")
    return 0

"""Asking a real Prefect server, as its UI does."""

from dataclasses import dataclass

import httpx

from tests.commands import wait_for

FINAL = ("COMPLETED", "FAILED", "CANCELLED", "CRASHED")


@dataclass
class PrefectApi:
    url: str
    password: str

    def request(self, method, path, **options):
        options |= {"auth": ("admin", self.password), "trust_env": False, "timeout": 60}

        def served():
            # Prefect asks its clients to try again while SQLite is busy.
            answer = httpx.request(method, f"{self.url}/api/{path}", **options)
            return answer.status_code != 503 and answer

        answer = wait_for(served, 30, pause=0.2)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def post(self, path, /, **body):
        return self.request("POST", path, json=body)

    def deployment(self, name):
        (found,) = self.post("deployments/filter", deployments={"name": {"any_": [name]}})
        return found

    def runs(self, name=None, *states):
        """Flow runs, the latest first, perhaps of one deployment and in these states."""
        chosen = {"deployments": {"name": {"any_": [name]}}} if name else {}
        chosen |= {"flow_runs": {"state": {"name": {"any_": states}}}} if states else {}
        return self.post("flow_runs/filter", sort="START_TIME_DESC", **chosen)

    def start(self, name, **parameters):
        path = f"deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.post(path, parameters=parameters)

    def ended(self, run):
        """The state in which the run ends."""

        def final():
            state = self.request("GET", f"flow_runs/{run['id']}")["state"]
            return state["type"] in FINAL and state

        return wait_for(final, pause=0.2)

    def of(self, run, kind, **more):
        return self.post(f"{kind}/filter", flow_runs={"id": {"any_": [run["id"]]}}, **more)

    def tasks(self, run):
        return self.of(run, "task_runs", sort="EXPECTED_START_TIME_ASC")

    def await_tasks(self, run, count):
        """The states of the run's tasks, once the server has recorded `count` as ended."""

        def recorded():
            states = [each["state_type"] for each in self.tasks(run)]
            return sum(each in FINAL for each in states) == len(states) == count and states

        return wait_for(recorded, 30, pause=0.2)

    def logs(self, run):
        found = self.post("logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        return "\n".join(each["message"] for each in found)

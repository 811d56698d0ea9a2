"""The `socialgnn` command: its arguments, and how it ends."""

import atexit
import gc
import logging
import signal
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from socialgnn.errors import SocialGnnError
from socialgnn.flows import commands
from socialgnn.progress import console, logger
from socialgnn.text import plain

INTERRUPTED = 130


class _Messages(logging.Handler):
    """Prints through the console that draws the progress bars, so that they stay whole."""

    def emit(self, record: logging.LogRecord) -> None:
        console.print(plain(record.getMessage()))


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Imports make a million objects that all stay, and each collection would look at them again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        status: int = options.pop("command")(**options)
    except SocialGnnError as error:
        console.print(plain(f"Error: {error}"))
        return error.exit_status
    except BrokenPipeError:
        return 1
    except OSError as error:
        console.print(plain(f"Error: {error}. Check the disk, and SOCIALGNN_HOME."))
        return 1
    except KeyboardInterrupt:
        console.print("Interrupted.")
        return INTERRUPTED
    return status


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="socialgnn",
        description="Graph neural networks on a social network in Neo4j.",
        epilog="Set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD to use your own Neo4j; else an "
        "embedded one is used. Exit status: 0 done, 1 failed, 2 bad job or input, 3 held back.",
    )
    parser.add_argument("--version", action="version", version=version("socialgnn"))
    group = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Callable[..., int], about: str, *flags: str) -> ArgumentParser:
        added = group.add_parser(name, help=about, description=about, allow_abbrev=False)
        added.set_defaults(command=command)
        for flag in flags:
            if flag == "JOB":
                added.add_argument("job", metavar=flag, help="the path of a job file")
            elif flag == "JOB...":
                added.add_argument("files", metavar="JOB", nargs="+", help="paths of job files")
            else:
                dest = "as_json" if flag == "--json" else None
                added.add_argument(flag, action="store_true", dest=dest, help=_FLAGS[flag])
        return added

    def add_flow(name: str, about: str, *flags: str) -> None:
        add(name, partial(commands.flow, name), about, "JOB", "--json", *flags)

    add("demo", commands.demo, "run both main jobs on a generated network")
    _describe_load(add("load", commands.load, "put CSV or Parquet files into Neo4j"))
    add("init", commands.init, "draft a job file from what the database holds", "JOB")
    add("check", commands.check, "show what a run would read", "JOB", "--json")
    add_flow("run", "train, predict and publish", "--dry-run", "--retrain", "--force")
    add_flow("score", "predict and publish with the live model", "--dry-run", "--force")
    add("serve", commands.serve, "run jobs on their schedules and from Prefect's UI", "JOB...")
    deploy = add("deploy", commands.deploy, "hand jobs to a Prefect work pool", "JOB...")
    deploy.add_argument("--pool", required=True, help="the name of an existing work pool")
    history = add("history", commands.history, "list a job's runs", "JOB", "--json")
    history.add_argument("--most", type=_count, default=20, help="how many (default: 20)")
    explain = add("explain", commands.explain, "show why a node got its results", "JOB", "--json")
    explain.add_argument("key", metavar="KEY", help="the node's key")
    add_flow("rollback", "publish the previous run's results again")
    export = add("export", commands.export, "write a run's results to files", "JOB", "--replace")
    export.add_argument("folder", metavar="FOLDER", help="where to put them")
    export.add_argument("--run", metavar="ID", help="another run than the live one")
    export.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    add("forget", commands.forget, "remove all that a job wrote", "JOB", "--yes")
    query = add("query", commands.query, "run a Cypher statement", "--json", "--write")
    query.add_argument("statement", metavar="CYPHER")
    _add_pairs(query, "--param", "parameters", "NAME=VALUE", "a $parameter, as JSON or plain text")
    add("up", commands.up, "keep the embedded servers running")
    add("down", commands.down, "stop the embedded servers")
    return parser


_FLAGS = {
    "--json": "print the answer as JSON",
    "--dry-run": "write nothing to Neo4j",
    "--retrain": "train although nothing has changed",
    "--force": "go ahead although nothing has changed, and whatever the gate says",
    "--replace": "overwrite files of the same names",
    "--yes": "do not ask",
    "--write": "let the statement change the database",
}


def _describe_load(load: ArgumentParser) -> None:
    load.add_argument("paths", metavar="PATH", nargs="*", help="files or folders, of either kind")
    for flag, about in {"--nodes": "a row for each node", "--edges": "a row for each edge"}.items():
        load.add_argument(flag, metavar="FILE", action="append", default=[], help=about)
    for flag, (value, about) in {
        "--label": ("LABEL", "the nodes' label (default: from the file's name)"),
        "--type": ("TYPE", "the relationships' type (default: from the file's name)"),
        "--key": ("COLUMN", "the nodes' key, and its property (default: id)"),
        "--source": ("COLUMN", "where each edge starts"),
        "--target": ("COLUMN", "where each edge ends"),
        "--source-label": ("LABEL", "of the nodes where edges start"),
        "--target-label": ("LABEL", "of the nodes where edges end"),
        "--label-column": ("COLUMN", "holds each node's labels, joined by ;"),
        "--type-column": ("COLUMN", "holds each edge's type"),
    }.items():
        load.add_argument(flag, metavar=value, help=about)
    load.add_argument(
        "--header",
        metavar="A,B,C",
        type=lambda text: [each.strip() for each in text.split(",")],
        help="the columns of files that have no header",
    )
    types = "integer, float, boolean, date, datetime, day-first, month-first, text or list"
    _add_pairs(load, "--column", "columns", "NAME=TYPE", types)


def _add_pairs(parser: ArgumentParser, flag: str, dest: str, form: str, about: str) -> None:
    def pair(text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise ArgumentTypeError(f"write it as {form}")
        return name, value

    parser.add_argument(
        flag, dest=dest, metavar=form, type=pair, action="append", default=[], help=about
    )


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number from 0")
    return int(text)

"""Spark, with two executor processes, builds what one machine would."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from gate_ledger import Ledger
from tests.entangled import assert_it_is_entangled, public_views, write_history
from tests.steps import run_tests
from tests.store.test_misses import session

GATE = '[[gate]]\nname = "shopcheck"\ntype = "lint"\ncommand = ["shopcheck run"]\n'
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.master.rest.enabled": "false",
    "spark.default.parallelism": "3",  # with which no related sessions meet in a task by chance
    "spark.locality.wait": "0",
    **{f"spark.{part}.extraJavaOptions": QUICK_START for part in ("driver", "executor")},
    # A scheme that only Hadoop can open.
    "spark.hadoop.fs.viewfs.mounttable.store.linkFallback": "file:///",
}

pytestmark = pytest.mark.usefixtures("survived")  # one session is made to fail


def submit(folder, *arguments):
    import pyspark

    spark_home = folder / "spark"  # a local cluster keeps its executors' logs in there
    spark_home.mkdir()
    for part in ("bin", "jars", "python"):
        (spark_home / part).symlink_to(Path(pyspark.__file__).with_name(part))
    environment = {
        **{name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ},
        **dict.fromkeys(["SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"], "127.0.0.1"),
        **dict.fromkeys(["HOME", "SPARK_LOCAL_DIRS"], str(folder)),
        "SPARK_HOME": str(spark_home),
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    settings = [word for pair in SETTINGS.items() for word in ("--conf", "=".join(pair))]
    command = [spark_home / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]"]
    job = Path(__file__).with_name("spark_job.py")
    subprocess.run([*command, *settings, job, *arguments], env=environment, cwd=folder, check=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    logs, own = folder / "logs", folder / "logs" / "it's [a] {b}, 100%" / ".hidden"
    write_history(own)
    packed = session("packed")
    packed.bash("shopcheck run", "2 prices are negative", 1)
    file = packed.write(logs)
    file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(file.read_bytes()))
    file.unlink()
    (logs / "empty.jsonl").touch()
    (logs / "cut.jsonl.gz").write_bytes(gzip.compress(b"{}\n" * 1000)[:20])
    (folder / "gate-ledger.toml").write_text(GATE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        one_machine = Ledger(folder / "one.duckdb", config=folder / "gate-ledger.toml")
        one_machine.extract(logs)

    doomed = session("doomed")
    run_tests(doomed, passes=True)
    doomed.write(logs)
    unfetchable = session("unfetchable").write(logs)
    unfetchable.with_name(f".{unfetchable.name}.crc").write_bytes(b"crc\0\0\0\2\0" + b"\0" * 4)
    notes, export = folder / "notes", folder / "the [new] export"
    notes.mkdir()
    submit(folder, f"viewfs://store{logs}", f"viewfs://store{export}", notes)
    outcome = json.loads((notes / "outcome.json").read_text())
    return SimpleNamespace(one_machine=one_machine, export=export, notes=notes, **outcome)


def views_but_for_the_doomed(ledger):
    return {
        name: [row for row in rows if row.get("session_id") != "doomed"]
        for name, rows in public_views(ledger).items()
    }


def test_the_views_are_those_of_one_machine_though_a_task_ran_twice(built):
    assert built.executors == 2
    assert (built.notes / "attempt-0-0").exists() and (built.notes / "attempt-0-1").exists()
    assert_it_is_entangled(built.one_machine)
    assert "shopcheck" in built.one_machine.sql("from gate_checks")["gate"]
    assert views_but_for_the_doomed(Ledger(built.export)) == public_views(built.one_machine)


def test_bad_files_and_a_failing_session_are_reported(built, caplog):
    problems = {subject.rpartition("/")[2]: said for subject, said in built.problems.items()}
    assert set(problems) == {"cut.jsonl.gz", "unfetchable.jsonl", "doomed"}
    assert "no rule for this" in problems["doomed"] and "3 rows" in " ".join(built.said.split())
    assert "doomed" not in Ledger(built.export).sql("from gate_checks")["session_id"]
    assert "set aside" in caplog.text


def test_the_export_can_be_merged(built):
    ledger = Ledger("merged.duckdb")
    ledger.merge(built.export)
    assert views_but_for_the_doomed(ledger) == public_views(built.one_machine)


def test_a_target_in_use_and_a_source_with_no_logs_are_refused(built):
    in_use, missing, without_logs = built.refusals
    assert "is not empty" in in_use and "There is no" in missing and "No logs" in without_logs

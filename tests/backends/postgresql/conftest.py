"""One private PostgreSQL for these tests. Under CI it must be there; elsewhere they skip."""

import os
import shlex
import subprocess

import pytest

import harness


class Database:
    def __init__(self, variables):
        self.environment = {**os.environ, **variables}
        self.schema = variables["TANDEM_DATABASE_SCHEMA"]

    def sql(self, text):
        command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", text]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def sessions(self, condition="true"):
        """How many of Tandem's own sessions meet the condition."""
        return int(self.sql("SELECT count(*) FROM pg_stat_activity "
                            f"WHERE application_name = '{self.schema}' AND {condition}"))

    def as_users_own(self, connection):
        """The environment of a user who names this database, and has set nothing else."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        return {**kept, "TANDEM_DATABASE": connection.format(port=self.environment["PGPORT"])}


@pytest.fixture(scope="session", autouse=True)
def no_database_of_the_user():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TANDEM_DATABASE", raising=False)
        patch.delenv("TANDEM_DATABASE_SCHEMA", raising=False)
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def database(no_database_of_the_user):
    programs = harness.TOOLS
    if not (programs / "tandem").exists():
        pytest.skip("a sanitizer build has no runner to start PostgreSQL; run scripts/build")
    with subprocess.Popen([programs / "tandem", "database"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            if not line:
                reason = process.stderr.read()
                missing = "apt-get install" in reason and not os.environ.get("CI")
                (pytest.skip if missing else pytest.fail)(reason)
            yield Database(dict(word.split("=", 1) for word in shlex.split(line)[1:]))
        finally:
            process.terminate()

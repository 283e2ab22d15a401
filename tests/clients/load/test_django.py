"""Journeys against Django's admin site, whose database then says what the users really did."""

import contextlib
import csv
import json
import os
import sqlite3
import subprocess
import sys

import pytest

import harness

pytest.importorskip("django")

USERS = {"ann": 'a&b=c+d "e"', "zoë": "100%; ü", "li@example.org": "{uuid},\\"}
# The project is as `startproject` writes it, but for a hash that takes no time.
SERVE = """
import json, sys, threading, django
from django.conf import settings
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
call_command("migrate", verbosity=0)
for name, password in json.loads(sys.argv[1]).items():
    User.objects.create_superuser(name, password=password)
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
application, lock = get_wsgi_application(), threading.Lock()
def one_at_a_time(*request):  # SQLite takes one writer.
    with lock:
        return application(*request)
server.set_app(one_at_a_time)
print(server.server_port, flush=True)
server.serve_forever()
"""
JOURNEY = """
[data.users]
file = "users.csv"
order = "unique"

[[journey]]
name = "admin"

[[journey.requests]]
path = "/admin/"
capture = { csrf = 'regex:name="csrfmiddlewaretoken" value="([^"]+)"' }
once = true

[[journey.requests]]
name = "login"
path = "/admin/login/?next=/admin/"
headers = { Content-Type = "application/x-www-form-urlencoded" }
body = "csrfmiddlewaretoken={csrf}&username={users.name}&password={users.password}"
expect_body = "Site administration"
once = true

[[journey.requests]]
path = "/admin/auth/group/add/"
capture = { form = 'regex:name="csrfmiddlewaretoken" value="([^"]+)"' }

[[journey.requests]]
name = "add"
path = "/admin/auth/group/add/"
headers = { Content-Type = "application/x-www-form-urlencoded" }
body = "csrfmiddlewaretoken={form}&name={users.name}+{uuid}"
capture = { id = 'regex:The group .<a href="/admin/auth/group/(\\d+)/change/"' }

[[journey.requests]]
name = "history"
path = "/admin/auth/group/{id}/history/"
expect_body = "Added."
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("django")
    subprocess.run([sys.executable, "-m", "django", "startproject", "intranet", folder], check=True)
    with subprocess.Popen(
            [sys.executable, "-c", SERVE, json.dumps(USERS)], cwd=folder, text=True,
            env=os.environ | {"DJANGO_SETTINGS_MODULE": "intranet.settings"},
            stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}", folder / "db.sqlite3"
        finally:
            process.kill()


def load(site, folder, users, *options):
    with (folder / "users.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("name", "password"), *users.items()])
    (folder / "admin.toml").write_text(JOURNEY)
    done = harness.tandem("load", site[0], "--scenario", folder / "admin.toml", "--timeout", "60s",
                          "--json", folder / "load.json", *options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads((folder / "load.json").read_text())


def query(site, statement):
    with contextlib.closing(sqlite3.connect(site[1])) as database:
        return database.execute(statement).fetchall()


def test_each_user_logs_in_once_and_acts_under_its_own_name(site, tmp_path):
    result = load(site, tmp_path, USERS, "-c", 3, "-n", 90)
    assert result["requests"]["ok"] == result["requests"]["scheduled"], result["failures"]
    assert query(site, "select count(*) from django_session") == [(3,)]
    added = query(site, "select username, object_repr from django_admin_log "
                        "join auth_user on auth_user.id = user_id")
    assert {user for user, _ in added} == set(USERS)
    assert all(group.split()[0] == user for user, group in added)
    journeys = result["journeys"]
    assert 3 < journeys["finished"] <= len(added) <= journeys["started"]


def test_a_wrong_password_fails_the_journey_and_is_shown_nowhere(site, tmp_path):
    result = load(site, tmp_path, {"ann": "wrong-horse"}, "-c", 1, "-n", 3,
                  "--report", tmp_path / "out")
    assert (result["journeys"]["finished"], result["journeys"]["failed"]) == (0, 1)
    page = (tmp_path / "out/report.md").read_text()
    assert "the first failing reply with status 200" in page and "| admin | 1 | 0 | 1 " in page
    assert "wrong-horse" not in page + json.dumps(result)

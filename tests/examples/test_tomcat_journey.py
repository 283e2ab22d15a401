"""A journey through the form login of Tomcat's own examples, and a replay of Tomcat's log of it."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

import harness
from scripted import load, outcomes

HOME = Path("/usr/share/tomcat10")
EXAMPLES = Path("/usr/share/tomcat10-examples/examples")
SERVER = """<Server port="-1"><Service name="s">
<Connector address="127.0.0.1" port="{port}"/>
<Engine name="e" defaultHost="localhost"><Realm className="org.apache.catalina.realm.MemoryRealm"/>
<Host name="localhost" autoDeploy="false">
<Valve className="org.apache.catalina.valves.AccessLogValve" pattern="combined" buffered="false"
       rotatable="false" prefix="access" suffix=".log"/>
<Context path="/examples" docBase="{examples}"><JarScanner scanClassPath="false"/></Context>
</Host></Engine></Service></Server>"""
DEFAULTS = "<web-app>" + "".join(
    f"<servlet><servlet-name>{name}</servlet-name><servlet-class>org.apache.{kind}</servlet-class>"
    f"</servlet><servlet-mapping><servlet-name>{name}</servlet-name>"
    f"<url-pattern>{pattern}</url-pattern></servlet-mapping>"
    for name, kind, pattern in [("default", "catalina.servlets.DefaultServlet", "/"),
                                ("jsp", "jasper.servlet.JspServlet", "*.jsp")]) + "</web-app>"
JOURNEY = """
data.users = { file = "users.csv", order = "unique" }

[[journey]]
[[journey.requests]]
path = "/examples/jsp/security/protected/index.jsp"
capture = { field = 'regex:type="password" name="(\\w+)"' }
once = true

[[journey.requests]]
path = "/examples/jsp/security/protected/j_security_check"
body = "j_username={users.name}&{field}={users.password}"
headers = { Content-Type = "application/x-www-form-urlencoded" }
capture = { me = 'regex:remote user\\s+<b>(\\w+)' }
once = true

[[journey.requests]]
path = "/examples/jsp/security/protected/index.jsp?role={me}"
expect_body = "You have been granted role"
"""


@pytest.fixture
def tomcat(tmp_path):
    if not EXAMPLES.exists() and "CI" not in os.environ:
        pytest.skip("needs tomcat10-examples")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    conf = tmp_path / "conf"
    conf.mkdir()
    (conf / "server.xml").write_text(SERVER.format(port=port, examples=EXAMPLES))
    (conf / "web.xml").write_text(DEFAULTS)
    # Each user alone has the role of its own name.
    (conf / "tomcat-users.xml").write_text("<tomcat-users>" + "".join(
        f'<user username="u{n}" password="p&amp;= {n}" roles="tomcat,u{n}"/>' for n in range(3)
    ) + "</tomcat-users>")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{HOME}/bin/*:{HOME}/lib/*",
               f"-Dcatalina.home={HOME}", f"-Dcatalina.base={tmp_path}",
               "org.apache.catalina.startup.Bootstrap", "start"]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            harness.wait_until(lambda: process.poll() is not None or listens(), 120)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_users_log_in_to_tomcat_and_its_log_replays(tomcat, tmp_path):
    (tmp_path / "users.csv").write_text(
        "name;password\n" + "".join(f"u{n};p&= {n}\n" for n in range(3)))
    (tmp_path / "j.toml").write_text(JOURNEY)
    result = load(tomcat, "--scenario", tmp_path / "j.toml", "-R100", "-n3", "-T100")
    assert outcomes(result) == {"ok": 12}, result["failures"]
    assert result["status"] == {"200": 9, "303": 3} and result["journeys"]["finished"] == 3
    log = tmp_path / "logs/access.log"
    harness.wait_until(lambda: log.read_text().count("\n") == 12)
    result = load(tomcat, "--replay", log, "--speed", "max")
    assert outcomes(result) == {"ok": 9} and result["replay"]["skipped"][0]["count"] == 3

"""What belongs to a backend stays in its folder, and what belongs to a server in the servers."""

import re
import subprocess

from harness import ROOT, TOOLS

PRODUCT = re.compile(rb"postgresql|libpq|rabbit|amqp", re.IGNORECASE)
SERVERS = {"app", "blocking", "reactive", "fibers", "offload", "host"}


def naming_a_product(*folders):
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")
             if file.is_file() and "__pycache__" not in file.parts]
    assert files
    return {str(file.relative_to(ROOT)) for file in files if PRODUCT.search(file.read_bytes())}


def namespaces_in(program):
    symbols = subprocess.check_output(["nm", "--demangle", TOOLS / program], text=True)
    return set(re.findall(r"\btandem::(\w+)::", symbols))


def test_no_source_outside_the_backends_names_a_product():
    assert "backends/registry.cpp" in naming_a_product("backends")
    assert naming_a_product("clients", "lib", "reports", "runner", "servers") == {
        "lib/traces/src/attributes.cpp",  # It knows databases by their names in traces.
        "servers/spring/pom.xml"}  # It lists the drivers.


def test_the_runner_links_no_server_and_a_server_no_runner():
    runner, server = namespaces_in("tandem"), namespaces_in("tandem-server")
    assert "runner" in runner - server
    assert SERVERS <= server
    assert SERVERS & runner == set()

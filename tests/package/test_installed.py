"""The build under test, installed and then run by an ordinary user with no home to write to.

Under root that user is `nobody`, in a mount namespace where the checkout and the build are empty.
Nothing is installed outside a temporary folder.
"""

import os
import pwd
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BIN, ROOT
from package.support import (BRIEFLY, BUILD, INSTALL, PACKAGE, PLAIN_BUILD,
                             assert_every_arm_served, cache, copy_checkout, require,
                             require_backend, shell)

PROGRAMS = ["tandem", "tandem-bench", "tandem-server", "tandem-server-uring", "tandem-tables"]


def as_user(program, *arguments, cwd):
    command = [program, *arguments]
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", hide, "sh", BUILD, ROOT, "setpriv",
                   f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups",
                   *command]
    return subprocess.run(command, cwd=cwd, env={"PATH": "/usr/bin:/bin", "HOME": "/nonexistent"},
                          capture_output=True, text=True, timeout=240)


def run_installed(program, name, work, *options):
    done = as_user(program, "run", name, *BRIEFLY, *options, cwd=work)
    # 1 says that a busy machine spoiled the figures, which are not looked at here.
    assert done.returncode in (0, 1), done.stdout + done.stderr
    [out] = work.glob("results/*")
    assert_every_arm_served(out)
    return out


def assert_has_report(out):
    assert list(out.glob("charts/*.svg"))
    assert "CPU-bound work" in (out / "report.html").read_text()


def built_checkout(folder, script, body):
    """A stand-in for a checkout, since the real script would rebuild what other tests are using."""
    (folder / "scripts").mkdir(parents=True)
    (folder / script).write_text(f"#!/bin/sh\n{body}\n")
    (folder / script).chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def place():
    """A folder that every user can enter, as pytest's own is not."""
    require(os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"]).returncode == 0,
            "mount namespaces")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def work(place):
    folder = Path(tempfile.mkdtemp(dir=place))
    folder.chmod(0o777)
    return folder


@pytest.fixture(scope="module")
def prefix(place):
    """Staged with DESTDIR, moved to a name with a space, and read-only."""
    checkout = built_checkout(place / "checkout", "scripts/build",
                              f"ln -s {shlex.quote(str(BUILD))} build")
    shell("umask 022\n" + INSTALL, checkout, HOME="/home/some one", DESTDIR=str(place / "stage"))
    moved = (place / "stage/home/some one/.local").rename(place / "my tools")
    shell("chmod -R a-w .", moved)
    return moved


@pytest.fixture(scope="module")
def package(place):
    """Makes the .deb, and has apt resolve its dependencies without installing it."""
    require(shutil.which("dpkg-shlibdeps"), "scripts/install-packages package")
    configuration = shlex.quote(str(BUILD / "CPackConfig.cmake"))
    checkout = built_checkout(place / "packaged", "scripts/package",
                              f"umask 022; cpack --config {configuration} -B build/package")
    said = shell('sudo() { "$@" --simulate; }\n' + PACKAGE, checkout)
    assert re.search(r"^Inst tandem |^tandem is already", said, re.M), said
    [file] = checkout.glob("build/package/*.deb")
    return file


def test_the_user_of_these_tests_has_no_checkout_and_no_privilege(work):
    if os.geteuid() != 0:
        pytest.skip("only root can hide the checkout")
    assert as_user("id", "-un", cwd=work).stdout == "nobody\n"
    for file in (ROOT / "scenarios", BIN / "tandem"):
        assert as_user("test", "-e", file, cwd=work).returncode == 1


def test_an_installation_is_whole_and_points_nowhere_in_the_checkout(prefix):
    built = [name for name in PROGRAMS if (BIN / name).exists()]
    assert sorted(file.name for file in (prefix / "bin").iterdir()) == built
    for name in ("README.md", "LICENSE", "docs/install.md", "examples/flux/buffer.cpp"):
        assert (prefix / "share/doc/tandem" / name).is_file()
    for file in prefix.rglob("*"):
        assert not file.is_symlink() and file.name != "__pycache__"
        assert file.stat().st_mode & 0o004, f"other users cannot read {file}"
    for file in prefix.glob("share/cmake/tandem/*"):
        assert all(f"{tree}/lib/" not in file.read_text() for tree in (ROOT, BUILD)), file


def test_the_quick_suite_runs_through_a_link_to_the_program(prefix, work):
    (work / "link").symlink_to(prefix / "bin/tandem")
    assert_has_report(run_installed("./link", "quick", work))


@pytest.mark.parametrize("mode", [0o555, 0o700])
def test_a_folder_that_cannot_be_written_is_named_with_the_way_out(prefix, work, mode):
    if mode == 0o700 and os.geteuid() != 0:
        pytest.skip("only root can start a user in a folder that is closed to them")
    work.chmod(mode)
    done = as_user(prefix / "bin/tandem", "run", "quick", cwd=work)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(r"cannot make results/quick-\S+ Permission denied.*--out", done.stderr)


@pytest.mark.parametrize("scenario, arm, backend", [
    ("postgres-three-ways", "nonblocking", "postgresql"),
    ("broker-or-chain", "rabbitmq", "rabbitmq")])
def test_a_private_backend_starts_for_an_ordinary_user(prefix, work, scenario, arm, backend):
    require_backend(backend)
    run_installed(prefix / "bin/tandem", scenario, work, "--arms", arm, "--no-report")


def test_the_package_names_what_it_needs(package):
    def names(field):
        listed = subprocess.check_output(["dpkg-deb", "--field", package, field], text=True)
        return {entry.split()[0] for entry in listed.split(",")}

    assert {"libc6", "python3-matplotlib", "python3-jinja2"} <= names("Depends")
    services = {"postgresql", "rabbitmq-server"}
    assert services <= names("Suggests") and not services & (names("Depends") | names("Recommends"))


@pytest.mark.parametrize("what", ["package", "report group"])
def test_reports_bring_no_boost_that_would_exclude_the_one_of_the_build(package, what):
    group = re.search(r"^report (.*)", (ROOT / "scripts/packages.txt").read_text(), re.M)[1]
    on_a_bare_system = subprocess.run(
        ["apt-get", "install", "--simulate", "--no-install-recommends", "-o",
         "Dir::State::status=/dev/null", *([package] if what == "package" else group.split())],
        capture_output=True, text=True).stdout
    require("Inst python3-matplotlib " in on_a_bare_system, "the lists of apt-get update")
    assert not re.findall(r"^Inst libboost\S*-dev", on_a_bare_system, re.M)


def test_the_package_holds_an_installation_that_runs(package, prefix, place, work):
    subprocess.run(["dpkg-deb", "--extract", package, place / "root"], check=True)
    usr = place / "root/usr"
    assert ({file.relative_to(usr) for file in usr.rglob("*")}
            == {file.relative_to(prefix) for file in prefix.rglob("*")})
    assert_has_report(run_installed(usr / "bin/tandem", "quick", work))


def test_a_build_with_no_preset_or_type_is_the_optimised_one(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    shell(PLAIN_BUILD.strip() + " --target help", checkout)
    assert cache(checkout / "b")["CMAKE_BUILD_TYPE"] == "Release"
    commands = re.findall(r'"command": (.*)', (checkout / "b/compile_commands.json").read_text())
    assert commands and all(" -O2 -DNDEBUG " in command for command in commands)

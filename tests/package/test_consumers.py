"""Other CMake projects use Flux, as docs/install.md tells them to."""

import json
import re

import pytest
from package.support import (BUILD_PROJECT, FETCH, FIND_ASIO, FIND_BOOST, INSTALL_FLUX, PROGRAM,
                             PROJECT, cache, copy_checkout, shell)

FIND = "find_package(tandem 0.1 REQUIRED)\n"
NO_BOOST = "set(CMAKE_DISABLE_FIND_PACKAGE_Boost ON)\n"
ASIO_PROGRAM = """
#include <boost/asio/io_context.hpp>
#include <iostream>

#include "tandem/flux/asio/scheduler.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/subscribe.hpp"

int main() {
  namespace flux = tandem::flux;
  boost::asio::io_context context;
  flux::AsioScheduler scheduler(context.get_executor());
  flux::just(55) | flux::subscribe_on(scheduler) |
      flux::subscribe([](int item) { std::cout << item << '\\n'; });
  context.run();
}
"""


def packages_looked_for(build):
    return {name for name in cache(build)
            if re.search(r"^(?!CMAKE|FETCH|tandem_|sum_).*_(DIR|LIBRARY)$|^PKG_CONFIG", name)}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("git") / "tandem")
    shell("git init -qb main && git add . && git -c user.name=test -c user.email= commit -qm all",
          folder, GIT_CONFIG_GLOBAL="/dev/null")
    return folder


@pytest.fixture(scope="module")
def fetch(repository):
    return re.sub(r"file://\S+", repository.as_uri(), FETCH)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Flux alone in its .local, which has been moved since, with the checkout gone."""
    place = tmp_path_factory.mktemp("flux")
    checkout = copy_checkout(place / "checkout")
    shell(INSTALL_FLUX, checkout, HOME=str(place / "first"))
    assert packages_looked_for(checkout / "build-flux") == set()
    checkout.rename(place / "gone")
    return (place / "first").rename(place / "second home")


@pytest.fixture
def consumer(tmp_path, home):
    def run(finding, script=BUILD_PROJECT, target="tandem::flux", program=PROGRAM, check=True):
        assert FIND in PROJECT
        text = PROJECT.replace("tandem::flux", target).replace(FIND, finding)
        (tmp_path / "CMakeLists.txt").write_text(text)
        (tmp_path / "main.cpp").write_text(program)
        return shell(script, tmp_path, check, HOME=str(home), CMAKE_EXPORT_COMPILE_COMMANDS="ON",
                     CXXFLAGS="")
    return run


@pytest.fixture
def configure(consumer):
    return lambda finding, **options: consumer(finding, BUILD_PROJECT.splitlines()[0], **options)


def flags_of_the_only_source(build):
    [entry] = json.loads((build / "compile_commands.json").read_text())
    return set(re.findall(r" (-\S+)", entry["command"])) - {"-o", "-c"}


def test_find_package_gives_flux_and_needs_no_boost(consumer, home, tmp_path):
    assert consumer(NO_BOOST + FIND).endswith("\n55\n")
    assert cache(tmp_path / "build")["tandem_DIR"].startswith(str(home))
    assert flags_of_the_only_source(tmp_path / "build") <= {"-isystem", "-std=gnu++20"}
    assert sorted(part.name for part in (home / ".local").iterdir()) == ["include", "share"]


@pytest.mark.parametrize("finding, says", [
    ("find_package(tandem 0.2 REQUIRED)\n", "version: 0.1"),
    ("find_package(tandem REQUIRED COMPONENTS servers)\n", "servers is missing"),
    (NO_BOOST + FIND_ASIO, "flux_asio is missing")])
def test_find_package_refuses_what_it_does_not_have(configure, finding, says):
    assert says in configure(finding, check=False)


def test_the_adapter_may_be_optional(configure):
    asking = ("find_package(tandem REQUIRED OPTIONAL_COMPONENTS flux_asio)\n"
              'message("adapter: ${tandem_flux_asio_FOUND}.")\n')
    assert "adapter: ." in configure(NO_BOOST + asking)
    assert re.search(r"adapter: (1|TRUE)\.", configure(asking + asking))


def test_the_adapter_works_by_either_way(consumer, fetch):
    for finding in (FIND_ASIO, FIND_BOOST + fetch):
        said = consumer(finding, target="tandem::flux_asio", program=ASIO_PROGRAM)
        assert said.endswith("\n55\n")


def test_fetch_content_gives_flux_and_nothing_else(consumer, fetch, tmp_path):
    assert consumer(fetch).endswith("\n55\n")
    build = tmp_path / "build"
    assert flags_of_the_only_source(build) <= {"-isystem", "-std=gnu++20"}
    assert packages_looked_for(build) == set()
    variables = cache(build)
    assert [name for name in variables if re.match("TANDEM_|CPACK_|CMAKE_UNITY", name)] == []
    assert not variables["CMAKE_BUILD_TYPE"] and not variables.get("CMAKE_PROJECT_VERSION")
    assert variables["CMAKE_CXX_FLAGS_RELEASE"] == "-O3 -DNDEBUG"
    shell("cmake --install build --prefix installed", tmp_path)
    assert not (tmp_path / "installed").exists()


def test_a_fetching_project_keeps_its_standard_and_may_install_flux(configure, fetch, tmp_path):
    configure("set(CMAKE_CXX_STANDARD 23)\nset(TANDEM_INSTALL_FLUX ON)\n" + fetch)
    assert flags_of_the_only_source(tmp_path / "build") & {"-std=gnu++23", "-std=gnu++2b"}
    shell("cmake --install build --prefix installed", tmp_path)
    assert (tmp_path / "installed/include/tandem/flux/all.hpp").exists()
    assert (tmp_path / "installed/share/cmake/tandem/tandem-config-version.cmake").exists()

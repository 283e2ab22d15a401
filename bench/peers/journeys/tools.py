"""The command that has each tool run the journey. `folder` holds its script and the data file."""

import os
import shutil
from pathlib import Path

from ..contest import Settings, Unavailable
from ..processes import Command, run

USERS = 64
# A tool is ended when its rounds are over. It is held still between them, so no timeout may pass.
SECONDS = 3600


def installed(program: str) -> str:
    if not shutil.which(program):
        raise Unavailable(f"{program} is not on PATH")
    return program


def tandem_fixed(settings: Settings, url: str, folder: Path) -> Command:
    return [settings.programs / "tandem", "load", f"{url}/open/item", "-t", 1, "-c", USERS,
            "-d", SECONDS, "--timeout", SECONDS]


def tandem(settings: Settings, url: str, folder: Path) -> Command:
    return [settings.programs / "tandem", "load", url, "--scenario", folder / "shop.toml", "-t", 1,
            "-c", USERS, "-d", SECONDS, "--timeout", SECONDS]


def k6(settings: Settings, url: str, folder: Path) -> Command:
    return [installed("k6"), "run", "--quiet", "--no-usage-report", "--no-summary",
            "--no-thresholds", "--address", "", "--vus", USERS, "--duration", f"{SECONDS}s",
            "--env", f"SHOP={url}", folder / "shop.js"]


def locust(settings: Settings, url: str, folder: Path) -> Command:
    return [installed("locust"), "-f", folder / "locustfile.py", "--headless", "--only-summary",
            "--host", url, "--users", USERS, "--spawn-rate", USERS, "--run-time", SECONDS]


def gatling(settings: Settings, url: str, folder: Path) -> Command:
    if not (jars := os.environ.get("TANDEM_GATLING")):
        raise Unavailable("TANDEM_GATLING does not name the folder of its jars")
    run(["javac", "-cp", f"{jars}/*", "-d", folder, folder / "Shop.java"], [settings.client_cpu], 0)
    # It never starts its users if it sees a single processor.
    return ["java", "-XX:ActiveProcessorCount=2", "-Dio.netty.eventLoopThreads=1", "-Xms1g",
            "-XX:+UseParallelGC", "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-cp", f"{jars}/*:{folder}", f"-Dshop={url}", f"-Drows={folder / 'users.csv'}",
            f"-Dusers={USERS}", f"-Dseconds={SECONDS}",
            f"-Dgatling.http.requestTimeout={SECONDS * 1000}",
            f"-Dgatling.data.console.writePeriod={SECONDS}", "io.gatling.app.Gatling",
            "--simulation", "Shop", "--no-reports", "--results-folder", folder]

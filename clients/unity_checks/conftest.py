"""Compiles the Unity package and its test program, once for all tests."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.browser import Tab, chromium
from harness.needs import missing, program
from harness.processes import wait_for

CHECKS = Path(__file__).resolve().parent
PACKAGE = CHECKS.parent / "unity"


class Dotnet:
    """Calls the SDK's compiler directly, so there is no restore, telemetry or build server."""

    def __init__(self, folder):
        self.folder = folder
        self.host = program("dotnet")
        self.environment = {
            **os.environ,
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
            "DOTNET_EnableDiagnostics": "0",
            # These pay off only in a process that lives longer than a second.
            "DOTNET_gcServer": "0",
            "DOTNET_TieredPGO": "0",
        }
        sdks = re.findall(r"^(\S+) \[(.+)\]$", self.run("--list-sdks"), re.MULTILINE)
        if not sdks:
            missing("a .NET SDK; this dotnet has only a runtime")
        version, parent = sdks[-1]
        self._sdk = Path(parent, version)
        self._major = version.split(".")[0]
        # The reference assembly of .NET Standard 2.0, all of which is in 2.1.
        self.netstandard = self._sdk / "ref" / "netstandard.dll"

    def run(self, *arguments, stdin=""):
        done = subprocess.run(
            [self.host, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.environment,
            timeout=100,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def library(self, name, source, *references, options=()):
        """Compiles a folder under Unity's limits."""
        limits = ["-target:library", "-langversion:9.0", *options]
        return self._compile(name, source, [self.netstandard, *references], limits)

    def executable(self, name, source, *references):
        packs = self._sdk.parents[1].glob(f"packs/Microsoft.NETCore.App.Ref/{self._major}.*")
        framework = sorted(packs)[-1].glob("ref/*/*.dll")
        built = self._compile(name, source, [*framework, *references], ["-target:exe"])
        runtime = {"name": "Microsoft.NETCore.App", "version": f"{self._major}.0.0"}
        config = {"runtimeOptions": {"framework": runtime}}
        built.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
        return built

    def _compile(self, name, source, references, options):
        built = self.folder / f"{name}.dll"
        built.parent.mkdir(exist_ok=True)
        self.run(
            self._sdk / "Roslyn" / "bincore" / "csc.dll",
            *("-nologo", "-noconfig", "-nostdlib", "-warnaserror", "-optimize", "-debug:embedded"),
            *options,
            f"-out:{built}",
            *(f"-reference:{reference}" for reference in references),
            *sorted(source.rglob("*.cs")),
        )
        return built


@pytest.fixture(scope="session")
def dotnet(tmp_path_factory):
    return Dotnet(tmp_path_factory.mktemp("dotnet"))


@pytest.fixture(scope="session")
def core(dotnet):
    return dotnet.library("Mocap.Core", PACKAGE / "Runtime" / "Core")


@pytest.fixture(scope="session")
def checks_program(dotnet, core):
    return dotnet.executable("Checks", CHECKS / "program", core)


@pytest.fixture(scope="session")
def csharp(dotnet, checks_program):
    """Runs a command of program/Program.cs, with JSON in and out."""

    def run(command, given=None):
        return json.loads(dotnet.run(checks_program, command, stdin=json.dumps(given)))

    return run


class Player:
    """program/LivePlayer.cs or LiveGuest.cs, running."""

    def __init__(self, process):
        self.process = process

    def lines(self, what):
        whole = self.process.output.split("\n")[:-1]
        return [line for line in map(json.loads, whole) if line["what"] == what]

    def wait(self, what, count=1, **wanted):
        """Returns the lines of this kind with these values, once there are enough."""

        def found():
            lines = [line for line in self.lines(what) if wanted.items() <= line.items()]
            return lines if len(lines) >= count else None

        return wait_for(found, f"{count} of {what} {wanted}")


@pytest.fixture
def join(dotnet, checks_program, processes):
    """Starts the C# client on a real socket."""

    def start(address, environment=(), command="join", **options):
        given = json.dumps({"address": address, **options})
        arguments = (dotnet.host, checks_program, command, given)
        return Player(processes.start(*arguments, env=dotnet.environment | dict(environment)))

    return start


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def jslib(browser):
    """Loads the WebGL plug-in into a page. Returns that, and each function's argument count."""
    page = Tab(browser).page

    def load(url):
        page.goto(url)
        source = (PACKAGE / "Runtime/Core/Plugins/WebGL/MocapSocket.jslib").read_text()
        return page, page.evaluate((CHECKS / "emscripten.js").read_text(), source)

    yield load
    page.close()

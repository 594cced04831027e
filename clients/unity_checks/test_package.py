"""What Unity needs of the package, as far as that can be checked without Unity."""

import json
import re
from pathlib import Path

import pytest
import yaml

CHECKS = Path(__file__).resolve().parent
PACKAGE = CHECKS.parent / "unity"


def test_every_file_and_folder_has_a_meta_file_and_no_other_does():
    paths = set(PACKAGE.rglob("*"))
    metas = {path for path in paths if path.suffix == ".meta"}
    assets = {path for path in paths - metas if not path.name.endswith("~")}
    assert {meta.with_suffix("") for meta in metas} == assets, "run write_meta_files.py"


def test_guids_are_well_formed_and_unique():
    guids = []
    for path in PACKAGE.rglob("*.meta"):
        meta = yaml.load(path.read_text(), yaml.BaseLoader)
        assert meta["fileFormatVersion"] == "2"
        assert re.fullmatch("[0-9a-f]{32}", meta["guid"])
        assert ("folderAsset" in meta) == path.with_suffix("").is_dir()
        guids.append(meta["guid"])
    assert len(set(guids)) == len(guids) > 0


def test_the_manifest_lists_every_sample():
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert re.fullmatch(r"[a-z0-9]+(\.[a-z0-9-]+){2,}", manifest["name"])
    folders = {path for path in (PACKAGE / "Samples~").iterdir() if path.is_dir()}
    assert {PACKAGE / sample["path"] for sample in manifest["samples"]} == folders


def test_unity_would_build_the_same_assemblies_as_these_tests():
    found = {path.parent: json.loads(path.read_text()) for path in PACKAGE.rglob("*.asmdef")}
    core, components = PACKAGE / "Runtime" / "Core", PACKAGE / "Runtime" / "Components"
    assert found.keys() == {core, components}
    assert found[core]["noEngineReferences"]
    assert found[components]["references"] == [found[core]["name"]]
    for script in (PACKAGE / "Runtime").rglob("*.cs"):
        assert found.keys() & set(script.parents), f"{script} is in no assembly"


def test_each_component_is_in_a_file_of_its_own_name():
    declaration = r"class (\w+) : (?:MonoBehaviour|MocapBehaviour|MocapFollower|MocapSender)"
    found = [
        (name, script.stem)
        for script in PACKAGE.rglob("*.cs")
        for name in re.findall(declaration, script.read_text())
    ]
    assert found
    assert all(name == stem for name, stem in found)


@pytest.mark.parametrize(
    "defines",
    [
        "UNITY_STANDALONE",
        "UNITY_ANDROID;MOCAP_STATIC_OPUS",
        "UNITY_WEBGL",
        "UNITY_WEBGL;UNITY_EDITOR",
    ],
)
def test_the_components_and_the_sample_compile(dotnet, defines):
    def build(name, folder, *references, options=()):
        target = f"{defines.replace(';', '-')}/{name}"
        options = [f"-define:{defines}", *options]
        return dotnet.library(target, PACKAGE / folder, *references, options=options)

    core = build("Mocap.Core", "Runtime/Core")
    if "EDITOR" not in defines:  # Only the core's choice of socket depends on that.
        no_bodies = ["-nowarn:CS0626,CS0824"]
        engine = build("UnityEngine", CHECKS / "reference", options=no_bodies)
        components = build("Mocap.Unity", "Runtime/Components", core, engine)
        build("Sample", "Samples~", core, components, engine)

    in_browser = defines == "UNITY_WEBGL"
    assert (b"MocapSocketOpen" in core.read_bytes()) == in_browser
    for absent_from_browsers in (b"System.Net", b"System.Threading.Tasks", b"opus_encode_float"):
        assert (absent_from_browsers in core.read_bytes()) != in_browser


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("class A { object B => System.Text.Json.JsonDocument.Parse(null); }", "CS0234"),
        ("class A { long B => System.Environment.TickCount64; }", "CS0117"),
        ("namespace A;", "CS8773"),
    ],
)
def test_the_compiler_refuses_what_unity_lacks(dotnet, tmp_path, source, error):
    (tmp_path / "A.cs").write_text(source)
    with pytest.raises(AssertionError, match=error):
        dotnet.library("TooNew", tmp_path)

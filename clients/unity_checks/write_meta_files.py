"""Gives each new file and folder of the package its .meta file, as Unity's editor would."""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "unity"

IMPORTERS = {
    "": "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n",
    ".asmdef": "AssemblyDefinitionImporter:\n  externalObjects: {}\n",
    ".json": "PackageManifestImporter:\n  externalObjects: {}\n",
    ".md": "TextScriptImporter:\n  externalObjects: {}\n",
    ".cs": """\
MonoImporter:
  externalObjects: {}
  serializedVersion: 2
  defaultReferences: []
  executionOrder: 0
  icon: {instanceID: 0}
""",
    ".jslib": """\
PluginImporter:
  externalObjects: {}
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      WebGL: WebGL
    second:
      enabled: 1
      settings: {}
""",
}

if __name__ == "__main__":
    for asset in sorted(PACKAGE.rglob("*")):
        meta = asset.with_name(f"{asset.name}.meta")
        if asset.suffix != ".meta" and not asset.name.endswith("~") and not meta.exists():
            header = f"fileFormatVersion: 2\nguid: {uuid.uuid4().hex}\n"
            meta.write_text(header + IMPORTERS[asset.suffix])
            print(meta.relative_to(PACKAGE))

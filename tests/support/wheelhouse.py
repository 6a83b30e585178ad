"""Wheels repacked from the installed distributions, so that pip can install the project with no index."""

import base64
import hashlib
import re
import zipfile
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.user import PROJECT

_WRITTEN_BY_INSTALLERS = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json")


def fill_wheelhouse(folder):
    for distribution in _with_dependencies(_declared()):
        _repack(distribution, folder)


def _declared():
    """The installed metadata may be older than pyproject.toml, and Python 3.10 has no tomllib."""
    text = (PROJECT / "pyproject.toml").read_text("utf-8")
    lists = re.findall(r"^(?:requires|dependencies) = \[(.*?)\]$", text, re.MULTILINE | re.DOTALL)
    return re.findall(r'"([^"]+)"', "".join(lists))


def _with_dependencies(wanted):
    found = {}
    while wanted:
        requirement = Requirement(wanted.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            wanted += found[name].requires or []
    return found.values()


def _repack(distribution, folder):
    tags = [tag.split("-") for tag in re.findall(r"^Tag: (\S+)", distribution.read_text("WHEEL"), re.MULTILINE)]
    tag = "-".join(".".join(sorted(set(part))) for part in zip(*tags, strict=True))
    name = canonicalize_name(distribution.name).replace("-", "_")
    info = next(file.parts[0] for file in distribution.files if file.parts[0].endswith(".dist-info"))
    record = [f"{info}/RECORD,,"]
    with zipfile.ZipFile(folder / f"{name}-{distribution.version}-{tag}.whl", "w") as wheel:
        for file in distribution.files:
            is_script = file.parts[0] == ".."
            if is_script or file.suffix == ".pyc" or (file.parts[0] == info and file.name in _WRITTEN_BY_INSTALLERS):
                continue
            data = file.read_binary()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            wheel.writestr(str(file), data)
            record.append(f"{file},sha256={digest},{len(data)}")
        wheel.writestr(f"{info}/RECORD", "\n".join(record) + "\n")

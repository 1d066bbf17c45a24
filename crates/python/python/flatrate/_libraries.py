"""Tells installed libraries, which a version identifies, from the user's own modules."""

import functools
import hashlib
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Mapping
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def release(namespace: Mapping[str, Any]) -> str | None:
    """What identifies the library with these module globals, or None for the user's own Python."""
    package = str(namespace.get("__name__")).partition(".")[0]
    file = namespace.get("__file__") or getattr(sys.modules.get(package), "__file__", None)
    return _release(package, file)


def release_of_module(name: object) -> str | None:
    """The `release` of the loaded module of this name."""
    module = sys.modules.get(name) if isinstance(name, str) else None
    return None if module is None else release(vars(module))


def release_of_import(name: str) -> str | None:
    """The `release` of a module that need not be loaded. It stays so, since that can be slow."""
    package = name.partition(".")[0]
    if package in sys.modules:
        return release_of_module(package)
    spec = importlib.util.find_spec(package)
    return _release(package, spec.origin if spec.has_location else None) if spec else None


@functools.cache
def _release(package: str, file: str | None) -> str | None:
    if file is None:
        return "python" if package in sys.stdlib_module_names else None
    path = Path(file)
    if package == __package__:
        return _own_source()
    for part in (path, *path.parents):
        if part.name.partition(".")[0] == package and (found := _installed(part)):
            return found
    library = Path(sysconfig.get_path("stdlib")).resolve()
    if package in sys.stdlib_module_names and path.resolve().is_relative_to(library):
        return "python"
    if file.endswith(tuple(EXTENSION_SUFFIXES)):
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return None


@functools.cache
def _own_source() -> str:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@functools.cache
def _installed(package: Path) -> str | None:
    """The versions of what installed this folder or file, and of all that it requires.

    An editable install keeps its metadata away from its code, so it is not found here.
    """
    from importlib.metadata import PathDistribution

    name = package.name.partition(".")[0]
    folders = sorted(package.parent.glob("*.dist-info"))
    # Beside a source tree, an .egg-info folder is only left over from a build.
    if package.parent.name in ("site-packages", "dist-packages"):
        folders += sorted(package.parent.glob("*.egg-info"))
    owners = [folder for folder in folders if folder.name.partition("-")[0].lower() == name.lower()]
    owners = owners or [folder for folder in folders if _lists(PathDistribution(folder), name)]
    versions: set[str] = set()
    seen: set[str] = set()
    pending: list[Distribution | None] = [PathDistribution(folder) for folder in owners]
    while pending:
        if distribution := pending.pop():
            version, required = _describe(distribution)
            versions.add(version)
            pending += map(_find, required - seen)
            seen |= required
    return " ".join(sorted(versions)) or None


def _lists(distribution: "Distribution", package: str) -> bool:
    listed = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
    return any(f"\n{package}{end}" in f"\n{listed}\n" for end in "/.\n")


@functools.cache
def _find(name: str) -> "Distribution | None":
    from importlib.metadata import distributions

    return next(iter(distributions(name=name)), None)


@functools.cache
def _describe(distribution: "Distribution") -> tuple[str, set[str]]:
    """Its name and version, and the names of what it always requires."""
    metadata = distribution.metadata
    version = f"{metadata['Name']}=={metadata['Version']}"
    if distribution.read_text("direct_url.json"):
        # Installed from a folder or from git, where the code changes and the version does not.
        record = (distribution.read_text("RECORD") or "").splitlines()
        code = (row for row in record if "=" in row and not re.match(r"\.\.|[^/]*-info/", row))
        version += "+" + hashlib.sha256("\n".join(sorted(code)).encode()).hexdigest()
    always = (line for line in distribution.requires or () if not re.search(r";.*\bextra\b", line))
    return version, {re.split(r"[^\w.-]", line)[0] for line in always}

"""Lists that have to follow the code."""

import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bundle import contents
from project import CONSTRAINTS, DATA_TYPES, PROJECT_SUFFIX, ROOT
from regscope.data.suffixes import SUFFIXES
from regscope.study import spec

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SOURCES = list((ROOT / "regscope").rglob("*.py"))


def test_every_package_goes_into_the_wheel():
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == packages | {"regscope.docs", "regscope.resources"}


def test_every_dependency_is_pinned_within_its_range():
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", CONSTRAINTS.read_text(), re.MULTILINE))
    extras = PYPROJECT["project"]["optional-dependencies"]
    for wanted in map(Requirement, PYPROJECT["project"]["dependencies"] + extras["dev"] + extras["build"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_nothing_that_regscope_imports_is_left_out_of_the_bundle():
    imported = set()
    for text in (path.read_text(encoding="utf-8") for path in SOURCES):
        imported.update(re.findall(r"^ *(?:import|from) ([\w.]+)", text, re.MULTILINE))
        for package, names in re.findall(r"^ *from ([\w.]+) import ([\w, ]+)", text, re.MULTILINE):
            imported.update(f"{package}.{name}" for name in names.split(", "))
    excluded = tuple(f"{name}." for name in contents.EXCLUDED_MODULES)
    assert "scipy.special" in imported
    assert [name for name in imported if f"{name}.".startswith(excluded)] == []


def test_the_installers_offer_only_files_that_regscope_opens():
    assert set(DATA_TYPES) <= set(SUFFIXES)
    assert PROJECT_SUFFIX == spec.PROJECT_SUFFIX

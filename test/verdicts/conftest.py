import functools
import resource

import pytest

from harness import build_plugin
from verdicts.support import HERE


@pytest.fixture(autouse=True)
def in_own_folder_without_core_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CORE, limits)


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    """Builds a source of this folder once for each set of flags, with default visibility."""

    @functools.cache
    def build(source, *flags):
        return build_plugin(HERE / source, tmp_path_factory.mktemp("plugin") / "game.so", *flags)

    return build


@pytest.fixture
def counter(plugin):
    return plugin("counter.cc")


@pytest.fixture
def later_counter(plugin):
    return plugin("counter.cc", "-DEDITION=2")

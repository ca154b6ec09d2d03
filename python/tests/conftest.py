import os

import pytest

# Triton 3.9's default, about which it warns unless told.
os.environ["TRITON_DEFAULT_FP_FUSION"] = "1"


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run each Triton kernel on every GPU")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[it for it in items if it.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def fresh_triton(tmp_path, monkeypatch):
    """An empty cache on disk, and no hook."""
    from triton import knobs

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(knobs.runtime, "add_stages_inspection_hook", None)

import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
os.environ["PYOPENGL_ERROR_CHECKING"] = "true"


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """No test sees or changes the weights, sample or settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("data", "config"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        monkeypatch.setattr(platformdirs, f"user_{kind}_path", lambda app, k=kind: home / k / app)


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which is kept beside the project and not in it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is not here")
    return folder


@pytest.fixture(scope="session")
def rooms(tmp_path_factory):
    """Six simulated rooms with labels. Do not write into it."""
    from boxwright_core.synth.folders import Rooms, write_simulated

    folder = tmp_path_factory.mktemp("rooms")
    list(write_simulated(Rooms(20_000, 0, "bedroom", None), folder, range(900_000, 900_006)))
    return folder


@pytest.fixture(scope="session")
def streets(tmp_path_factory):
    """Three simulated sweeps with labels. Do not write into it."""
    from boxwright_core.synth.folders import Streets, write_simulated

    folder = tmp_path_factory.mktemp("streets")
    list(write_simulated(Streets(beams=64), folder, range(900_003, 900_006)))
    return folder


@pytest.fixture(scope="session")
def detector():
    import boxwright

    return boxwright.load_model("votenet", device="cpu")

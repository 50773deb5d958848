import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.running_desk import CHECKOUT, Desk


def assets():
    files = (path for folder in ("templates", "static") for path in (CHECKOUT / folder).rglob("*"))
    return {path.relative_to(CHECKOUT).as_posix() for path in files if path.is_file()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    (path,) = WheelBuilder(str(CHECKOUT)).build(
        directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"]
    )
    return path


def test_the_wheel_holds_every_template_and_static_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {f"project/{name}" for name in assets()} <= set(archive.namelist())


def test_the_installed_script_runs_a_desk_outside_the_checkout(wheel, tmp_path):
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run(install, check=True, capture_output=True)
    # The wheel comes first on the path, so it hides an editable install of the checkout.
    program = (sys.executable, str(target / "bin" / "dutchbook"))
    with Desk(tmp_path, program=program, PYTHONPATH=str(target)) as desk:
        desk.start()
        static_files = [name for name in assets() if name.startswith("static/")]
        for path in ["admin/", "static/admin/css/base.css", *static_files]:
            with build_opener(ProxyHandler({})).open(f"{desk.url}/{path}", timeout=30) as response:
                assert response.status == 200
        in_chinese = Request(f"{desk.url}/login/", headers={"Accept-Language": "zh-CN"})
        with build_opener(ProxyHandler({})).open(in_chinese, timeout=30) as response:
            assert "浅色 / 深色" in response.read().decode()

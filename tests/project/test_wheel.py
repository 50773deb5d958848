import signal
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from hatchling.builders.wheel import WheelBuilder

from agents import extras
from project.launcher.ports import free_port
from tests.running_desk import CHECKOUT, Desk, still_running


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


@pytest.fixture(scope="module")
def desk(wheel, tmp_path_factory):
    """The installed script, outside the checkout, on a machine with neither Redis nor the `models` extra."""
    folder = tmp_path_factory.mktemp("newcomer")
    target = folder / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run(install, check=True, capture_output=True)
    blocked = dict.fromkeys(extras.LIBRARIES)
    (target / "sitecustomize.py").write_text(f"import sys\nsys.modules.update({blocked})\n")
    model = {"DUTCHBOOK_MODEL_URL": f"http://127.0.0.1:{free_port()}/v1", "DUTCHBOOK_MODEL": "absent"}
    # The wheel comes first on the path, so it hides an editable install of the checkout.
    program = (sys.executable, str(target / "bin" / "dutchbook"))
    variables = {"PYTHONPATH": str(target), "PATH": str(folder), **model}
    with Desk(folder, program=program, first_run=True, **variables) as desk:
        yield desk.start("--mode", "auto")


def test_the_installed_desk_serves_its_pages_files_and_translations(desk):
    static_files = [name for name in assets() if name.startswith("static/")]
    for path in ["admin/", "static/admin/css/base.css", *static_files]:
        with build_opener(ProxyHandler({})).open(f"{desk.url}/{path}", timeout=30) as response:
            assert response.status == 200
    in_chinese = Request(f"{desk.url}/login/", headers={"Accept-Language": "zh-CN"})
    with build_opener(ProxyHandler({})).open(in_chinese, timeout=30) as response:
        assert "浅色 / 深色" in response.read().decode()


def test_a_desk_with_a_model_but_not_its_libraries_says_how_to_add_them(desk):
    assert "make install EXTRAS=models" in desk.output


def test_without_redis_a_stand_in_runs_the_desk_until_ctrl_c(desk):
    assert "paper funds only" in desk.output
    desk.wait_for_trade("filled")
    children = desk.children()
    assert desk.stop(signal.SIGINT) == 0
    assert not still_running(children)
    assert "Traceback" not in desk.output

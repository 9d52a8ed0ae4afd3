import pytest

from aps_nav.stack.workspace import is_sourced


def pytest_collect_file():
    if not is_sourced():
        pytest.exit("the tests in tests/ros need `make setup`; without ROS, run pytest --ignore=tests/ros", 1)

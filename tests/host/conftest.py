from contextlib import closing

import pytest

from tests.host.host import Host
from tests.host.install import install


@pytest.fixture(scope="session")
def installation():
    return install()


@pytest.fixture
def host(installation, tmp_path):
    with closing(Host(installation, tmp_path)) as host:
        yield host

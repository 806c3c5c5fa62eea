import pytest

from tests.parity.cases import DEVICES


@pytest.fixture(scope="module", params=DEVICES)
def device(request):
    return request.param

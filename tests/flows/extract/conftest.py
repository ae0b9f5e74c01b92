"""These tests check how an export is read, so their hotel has the minimal model."""

import pytest

from support.hotel import MINIMAL_MODEL


@pytest.fixture
def hotel(hotel):
    return hotel.configure(**MINIMAL_MODEL)

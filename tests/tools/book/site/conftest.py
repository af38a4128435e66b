import pytest


@pytest.fixture(scope="module")
def address(serve, sample_site):
    """Here `visit` opens the sample book."""
    return serve(sample_site)

from tests.sites import *  # noqa: F403

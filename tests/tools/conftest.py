from tests.book.sites import *  # noqa: F403

import resource

from harness import server


def test_the_table_is_large_before_the_first_connection():
    """Growing it under load stalls a server with threads, which would count as its latency."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with server("blocking") as running:
        assert running.status("FDSize") >= min(hard, 10_000)

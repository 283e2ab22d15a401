import harness
from servers.wire import every_model, fetch, serving


@every_model
def test_the_example_handler_runs_on_every_model(model):
    with serving(model, program="greeting-server") as server:
        assert fetch(server, "/greet/a%20b").body == b"Hello, a b"


def test_the_manual_shows_the_example_as_it_is():
    source = (harness.ROOT / "examples" / "servers" / "greeting.cpp").read_text()
    assert source[source.index("app::Reply"):] in (harness.ROOT / "docs/servers.md").read_text()

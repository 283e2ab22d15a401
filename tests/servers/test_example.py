from servers.wire import every_model, fetch, serving


@every_model
def test_the_example_handler_runs_on_every_model(model):
    with serving(model, program="greeting-server") as server:
        assert fetch(server, "/greet/a%20b").body == b"Hello, a b"

"""What one HTTP/2 connection can make a server hold."""

import pytest

from servers import frames
from servers.frames import Connection
from servers.wire import every_model, fetch, letters, serving, settled, unsanitized

MIB = 1 << 20


def upload(connection, numbers, size):
    """Sends up to `size` bytes on each stream, until the server's windows stay shut."""
    window = connection.settings[frames.INITIAL_WINDOW]
    sent = dict.fromkeys(numbers, 0)
    idle_rounds = 0
    while idle_rounds < 20 and min(sent.values()) < size:
        idle_rounds += 1
        for number in numbers:
            limit = min(size, window + connection.streams[number].credit)
            while room := min(limit - sent[number], frames.FRAME_SIZE):
                connection.data(number, bytes(room))
                sent[number] += room
                idle_rounds = 0
        connection.sync()


def growth_in_kib(server, before):
    return settled(lambda: server.status("VmRSS") // 1024) * 1024 - before


@unsanitized
@every_model
@pytest.mark.parametrize("path", ["/stream?items=0&size=1048576", "/bytes/999999999",
                                  "/stream?items=0&size=1048576&interval_ms=1"])
def test_a_stalled_reply_holds_little(model, path):
    with serving(model, "--pool", 300) as server, Connection(server, window=0) as connection:
        before = server.status("VmRSS")
        streams = [connection.streams[connection.request(path)] for _ in range(300)]
        connection.until(lambda: all(stream.status for stream in streams))
        assert growth_in_kib(server, before) < 300 * 350


@unsanitized
@every_model
@pytest.mark.parametrize("fields", [[], [("content-length", str(8 * MIB))]])
def test_stalled_uploads_share_one_budget_and_hold_up_no_other(model, fields):
    with serving(model) as server, Connection(server, window=0) as connection:
        before = server.status("VmRSS")
        stalled = [connection.request("/echo", "POST", *fields, ends=False) for _ in range(150)]
        upload(connection, stalled, 3 * MIB)
        assert growth_in_kib(server, before) < 32 * 1024 + 150 * 500

        other = connection.request("/echo", "POST", ends=False)
        stream = connection.streams[other]
        connection.grant(other, 2 * MIB)
        body, window = letters(MIB), connection.settings[frames.INITIAL_WINDOW]
        for at in range(0, MIB, 4096):
            connection.until(lambda: at + 4096 <= window + stream.credit)
            connection.data(other, body[at:at + 4096])
        assert connection.data(other, b"", ends=True).outcome(other).body == body


@every_model
def test_the_budget_comes_back_after_a_reply(model):
    with serving(model) as server, Connection(server) as connection:
        for _ in range(5):
            number = connection.request("/echo", "POST", ends=False)
            upload(connection, [number], 40_000)
            stream = connection.data(number, b"", ends=True).outcome(number)
            # Only a body that was gathered has a length.
            assert stream.headers["content-length"] == "40000"


@every_model
def test_events_in_parts_are_whole_and_counted_once(model):
    with serving(model) as server:
        for size in [16384, 16385, 65536, 200_000]:
            for interval in [0, 1]:
                reply = fetch(server, f"/stream?items=3&size={size}&interval_ms={interval}")
                assert reply.body == (b"data: " + letters(size) + b"\n\n") * 3
        assert server.stats()["items_produced"] == 24

"""The reader's application with a login, and the files that docs/journeys.md sends to it."""

import json

import scripted

REPLIES = {"/login": b'{"token": "t"}', "/items": b'[{"id": 7}]', "/items/7": b"{}"}


def answer(request):
    body = REPLIES.get(request.target.partition("?")[0])
    return scripted.reply(body) if body else scripted.reply(status=404)


def furnish(desk):
    for port in ("8080", "8081"):
        desk.origins["http", port] = desk.enter_context(scripted.Server(answer)).url.rstrip("/")
    entry = {"startedDateTime": "2024-01-01T00:00:00Z", "response": {"status": 200},
             "request": {"method": "POST", "url": "https://shop.invalid/login"}}
    files = {"users.csv": "name,password\n" + "".join(f"u{n},p{n}\n" for n in range(100)),
             "shop.har": json.dumps({"log": {"entries": [entry]}}),
             "access.log": '::1 - - [10/Oct/2024:13:55:36 +0000] "GET /items HTTP/1.1" 200 5\n'}
    for name, text in files.items():
        (desk.folder / name).write_text(text)

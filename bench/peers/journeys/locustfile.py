# mypy: ignore-errors
import csv
import itertools
from pathlib import Path

from locust import FastHttpUser, task

ROWS = Path(__file__).with_name("users.csv").read_text().splitlines()
USERS = itertools.cycle(csv.DictReader(ROWS))


class Customer(FastHttpUser):
    network_timeout = 3600

    @task
    def shop(self) -> None:
        user = next(USERS)
        json = {"Content-Type": "application/json"}
        login = f'{{"user":"{user["name"]}","password":"{user["password"]}"}}'
        token = self.client.post("/login", data=login, headers=json).json()["token"]
        headers = {"Authorization": f"Bearer {token}"}
        items = self.client.get(f"/items?owner={user['name']}", name="list", headers=headers)
        item = items.json()[0]["id"]
        self.client.get(f"/items/{item}", name="item", headers=headers)
        self.client.post("/cart", data=f'{{"item":{item}}}', headers=headers | json)

import http from "k6/http";
import { SharedArray } from "k6/data";
import { scenario } from "k6/execution";

const users = new SharedArray("users", () =>
  open("users.csv").trim().split("\n").slice(1).map((row) => row.split(",")));
const url = __ENV.SHOP;
const json = { "Content-Type": "application/json" };

// Bodies are kept only where a value is taken from them, as k6's guide to large tests advises.
export const options = { discardResponseBodies: true };

export default function () {
  const [user, password] = users[scenario.iterationInTest % users.length];
  const token = http.post(`${url}/login`, JSON.stringify({ user, password }),
    { headers: json, responseType: "text", timeout: "1h" }).json("token");
  const headers = { Authorization: `Bearer ${token}` };
  const item = http.get(`${url}/items?owner=${user}`,
    { headers, responseType: "text", tags: { name: "list" }, timeout: "1h" }).json("0.id");
  http.get(`${url}/items/${item}`, { headers, tags: { name: "item" }, timeout: "1h" });
  http.post(`${url}/cart`, JSON.stringify({ item }),
    { headers: { ...headers, ...json }, timeout: "1h" });
}

// node service.js PORT [WORK] [PATH=WORK...]: a CPU-bound service. A WORK of 1 is about 0.5 ms.
const http = require("node:http");

const [port, usual = "1", ...paths] = process.argv.slice(2);
const work = Object.fromEntries(paths.map((each) => each.split("=")));

function quote(items) {
  const order = Array.from({ length: items }, (_, id) => ({ id, name: `item ${id}`, cents: id * 7 }));
  return JSON.parse(JSON.stringify(order)).reduce((sum, item) => sum + item.cents, 0);
}

http
  .createServer((request, response) => {
    const quotes = Math.round(20 * Number(work[request.url] ?? usual));
    let total = 0;
    for (let count = 0; count < quotes; count++) total = quote(50);
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ total }));
  })
  .listen(Number(port), "127.0.0.1");

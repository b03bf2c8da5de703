const assert = require("node:assert");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

it("pays", async () => {
  await sleep(5);
  fs.appendFileSync("app.log", `${new Date().toISOString()} WARN card password=hunter2-hunter2 declined\n`);
  await sleep(5);
  const statuses = [];
  for (const url of process.env.SHOPS.split(" ")) statuses.push((await fetch(url)).status);
  assert.strictEqual(statuses.join(), "200,200");
}).timeout(0);

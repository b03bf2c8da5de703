// Run by TestRealClient, which builds the binary. The client itself checks each result against
// the tool's output schema.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const source = `def postage(grams: int, tracked: bool) -> int:
    if grams <= 0:
        raise ValueError("nothing to send")
    if grams > 750:
        return 620 if tracked else 480
    return 135


def share(cents: int, people: int) -> int:
    return cents // people


class Tally:
    def __init__(self) -> None:
        self.count = 0

    def add(self, step: int) -> int:
        if step > 0:
            self.count += step
        return self.count

    def is_over(self, limit: int) -> bool:
        return self.count > limit
`;

/** Starts a server on a new project that holds post.py, inside a folder of the test's own. */
async function start(t, clientOptions = { versionNegotiation: { mode: "auto" } }) {
  const outside = mkdtempSync(join(tmpdir(), "testwright-mcp-"));
  const root = join(outside, "project");
  mkdirSync(root);
  writeFileSync(join(root, "post.py"), source);
  const client = new Client({ name: "test", version: "1" }, clientOptions);
  const protocolErrors = [];
  t.after(async () => {
    await client.close();
    rmSync(outside, { recursive: true });
    assert.deepEqual(protocolErrors, []);
  });
  await client.connect(
    new StdioClientTransport({
      command: process.env.TESTWRIGHT_TEST_BINARY,
      args: ["mcp", "--root", root, "--offline"],
      env: process.env,
    }),
  );
  client.onerror = (error) => {
    // The client handles a response ahead of the notification before it, if both come in one read.
    if (!error.message.includes("progress notification for an unknown token")) protocolErrors.push(error);
  };
  const { tools } = await client.listTools();

  async function call(name, args, options) {
    let result = await client.callTool({ name, arguments: args }, options);
    while (result.structuredContent.job_id) {
      result = await client.callTool({
        name: "get_job",
        arguments: { job_id: result.structuredContent.job_id },
      });
    }
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    assert.equal(result.structuredContent.success, !result.isError);
    return result.structuredContent;
  }
  const generate = (args, options) => call("generate_unit_tests", args, options);
  return { root, outside, tools, call, generate };
}

function pytest(root, file) {
  const args = ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", file];
  return spawnSync("python3", args, { cwd: root, encoding: "utf8" });
}

/** Saves an answer's code in the project, and runs it. */
function assertPasses(root, answer, code) {
  assert.ok(answer.success && answer.verified, JSON.stringify(answer));
  writeFileSync(join(root, "test_returned.py"), code);
  const run = pytest(root, "test_returned.py");
  assert.equal(run.status, 0, `${code}\n${run.stdout}${run.stderr}`);
}

function assertFails(answer, pattern) {
  assert.equal(answer.success, false);
  assert.match(answer.error, pattern);
  assert.equal(typeof answer.hint, "string");
}

for (const [era, options] of [
  ["the newest protocol", undefined],
  ["the initialize handshake", {}],
]) {
  test(`tools and bad arguments, with ${era}`, async (t) => {
    const { tools, generate } = await start(t, options);
    assert.deepEqual(tools.map((tool) => tool.name).sort(), [
      "generate_from_scenario",
      "generate_test",
      "generate_test_report",
      "generate_unit_tests",
      "get_job",
      "get_reproduction_script",
      "get_session_timeline",
      "observe",
      "play_test",
      "start_recording",
      "stop_recording",
    ]);
    assert.ok(tools.every((tool) => tool.inputSchema.properties && tool.outputSchema.properties));
    assertFails(await generate({}), /^Either 'code' or 'file_path' must be provided$/);
    assertFails(await generate({ code: source, max_tests: "all" }), /max_tests must be of type integer/);
  });
}

test("code gives tests of its first function, which pass and catch a fault", async (t) => {
  const { root, generate } = await start(t);
  const progress = [];
  const answer = await generate(
    { code: source, module_name: "post" },
    { onprogress: (p) => progress.push(p) },
  );
  assert.deepEqual(readdirSync(root), ["post.py"]);
  assertPasses(root, answer, answer.pytest_code);
  assert.equal(answer.function_name, "postage");
  assert.equal(answer.test_cases.length, answer.test_count);
  assert.ok(answer.test_cases.some((c) => c.expected_exception === "ValueError"));
  assert.ok(progress.length > 0);

  writeFileSync(join(root, "post.py"), source.replace("620", "621"));
  assert.equal(pytest(root, "test_returned.py").status, 1);
});

test("a file gives data-driven unittest tests", async (t) => {
  const { root, generate } = await start(t);
  const answer = await generate({ file_path: "post.py", framework: "unittest", data_driven: true });
  assertPasses(root, answer, answer.unittest_code);
  assert.match(answer.unittest_code, /subTest/);
});

test("max_tests truncates, and says so", async (t) => {
  const { root, generate } = await start(t);
  const answer = await generate({ file_path: "post.py", max_tests: 2 });
  assertPasses(root, answer, answer.test_code);
  assert.deepEqual([answer.test_count, answer.truncated], [2, true]);
});

test("a class gives one file for its methods", async (t) => {
  const { root, generate } = await start(t);
  const answer = await generate({ file_path: "post.py", function_name: "Tally" });
  assertPasses(root, answer, answer.pytest_code);
  assert.match(answer.pytest_code, /\.add\(/);
  assert.match(answer.pytest_code, /\.is_over\(/);
});

test("a crash log picks the function, and is reproduced", async (t) => {
  const { root, generate } = await start(t);
  const crash = spawnSync("python3", ["-B", "-c", "import post; post.share(9, 0)"], {
    cwd: root,
    encoding: "utf8",
  });
  const answer = await generate({ file_path: "post.py", crash_log: crash.stderr });
  assertPasses(root, answer, answer.pytest_code);
  assert.deepEqual([answer.function_name, answer.bug_reproduction_success], ["share", true]);
});

test("out writes the file and returns no code", async (t) => {
  const { root, generate } = await start(t);
  const answer = await generate({ file_path: "post.py", out: "tests/test_post.py" });
  assert.deepEqual(
    [answer.status, answer.path, answer.test_code],
    ["created", "tests/test_post.py", undefined],
  );
  assert.match(readFileSync(join(root, answer.path), "utf8"), /def test_postage/);
  assert.equal(pytest(root, answer.path).status, 0);
});

test("paths outside the root are refused", async (t) => {
  const { root, outside, generate } = await start(t);
  writeFileSync(join(outside, "other.py"), source);
  symlinkSync(join(outside, "other.py"), join(root, "link.py"));
  for (const file_path of ["../other.py", join(outside, "other.py"), "link.py"]) {
    assertFails(await generate({ file_path }), /outside/);
  }
  assertFails(await generate({ file_path: "post.py", out: "../test_post.py" }), /outside/);
  assert.deepEqual(readdirSync(outside).sort(), ["other.py", "project"]);
});

test("bad source is a failure with the place and the cause", async (t) => {
  const { generate } = await start(t);
  const broken = await generate({ code: "def f(x):\n    y = 1\n    return x +\n" });
  assertFails(broken, /syntax/i);
  assertFails(broken, /(:|line )3\b/);
  assertFails(await generate({ file_path: "absent.py" }), /absent\.py/);
  assertFails(await generate({ file_path: "post.py", function_name: "postgae" }), /postgae/);
});

test("a recording and a scenario become tests, and a failing one explains itself", async (t) => {
  const { root, call } = await start(t);
  symlinkSync(resolve("../../node_modules"), join(root, "node_modules"));
  const site = createServer((_, response) => {
    response.setHeader("content-type", "text/html");
    response.end(
      "<title>Post</title><h1>Postage</h1><button class=send-parcel>Go</button><script>console.error('no scales')</script>",
    );
  });
  await new Promise((listening) => site.listen(0, "127.0.0.1", listening));
  t.after(() => site.close().closeAllConnections());
  const url = `http://127.0.0.1:${site.address().port}`;

  assertFails(await call("generate_test", {}), /no recording/);
  await call("start_recording", { url, headless: true, fresh: true });
  for (let left = 300; ; left--) {
    const seen = JSON.stringify(await call("get_session_timeline", {}));
    if (seen.includes("page:changed")) break;
    assert.ok(left, `the page's heading was not recorded: ${seen}`);
    await new Promise((later) => setTimeout(later, 200));
  }
  const made = await call("generate_test", {
    test_name: "opens",
    assertions: { console: { enabled: false } },
  });
  assert.match(made.test_code, /test\(.opens.*Postage/s);
  assert.doesNotMatch(made.test_code, /no scales/);
  await call("stop_recording", {});
  assert.match((await call("get_reproduction_script", {})).test_code, /\/\/.*no scales/);
  assertFails(
    await call("generate_test", { last_n_actions: "all" }),
    /last_n_actions must be of type integer/,
  );
  assertFails(await call("generate_test", { out: "../x.spec.ts" }), /outside the project root/);

  writeFileSync(
    join(root, "send.yaml"),
    "steps:\n- {action: navigate, params: {path: /}}\n- {action: click, params: {selector: .send}}\n",
  );
  const written = await call("generate_from_scenario", {
    scenario: "send.yaml",
    framework: "oxtest",
    base_url: url,
    out: "t",
  });
  assert.equal(written.path, "t/send.ox.test");
  const [{ status, failure }] = (await call("play_test", { file: written.path, timeout: "5s" })).tests;
  assert.deepEqual([status, failure.kind, failure.errors], ["failed", "selector", ["no scales"]]);
  assert.match(failure.candidates[0].selector, /name=Go/);
});

// NODE_OPTIONS loads this into every Node process of the command, npm's too. It loads an adapter only
// where it finds a runner, and stands in no stack trace.

import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import Module from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import { enterRerun } from "./heal-rerun";

const here = (file: string) => join(__dirname, file);
const { env } = process;

/** Gives Jest our runner when it asks for its default, and gives Playwright's `test` our fixtures. */
function redirect(): void {
  const loader = Module as unknown as { _findPath(request: string, ...rest: unknown[]): string | false };
  const find = loader._findPath;
  loader._findPath = (request, ...rest) => {
    const found = find.call(loader, request, ...rest);
    if (found && request === "jest-circus/runner") {
      env.TESTWRIGHT_SPOOL_CIRCUS = found;
      return here("jest-runner.cjs");
    }
    if (found && request === "./lib/index" && /[\\/]playwright[\\/]lib[\\/]index\.js$/.test(found)) {
      // A second copy of Playwright must meet its own error, and not the first copy's exports.
      if (require.cache[here("playwright-index.cjs")] && env.TESTWRIGHT_SPOOL_PLAYWRIGHT !== found)
        return found;
      env.TESTWRIGHT_SPOOL_PLAYWRIGHT = found;
      return here("playwright-index.cjs");
    }
    return found;
  };
}

/** Mocha reads MOCHA_OPTIONS only since 10.3. */
function enterMocha(root: string): void {
  const [major = 0, minor = 0] = require(join(root, "package.json")).version.split(".").map(Number);
  if (major < 10 || (major === 10 && minor < 3)) process.argv.splice(2, 0, "--require", here("mocha.cjs"));
}

interface Vitest {
  mode?: string;
  projects?: { config: { runner?: string; pool?: string; browser?: { enabled?: boolean } } }[];
}

/** Other pools run tests where there is no file system, and a runner of the user's own must stay. */
function giveRunners(vitest: Vitest | undefined): void {
  if (vitest?.mode === "benchmark") return;
  for (const { config } of vitest?.projects ?? []) {
    const inNode = /^(forks|threads|vmForks|vmThreads)$/.test(config.pool ?? "") && !config.browser?.enabled;
    if (inNode && !config.runner) config.runner = here("vitest-runner.mjs");
  }
}

/**
 * Sets `runner` in each project once Vitest has resolved them. Wrapping the configuration file instead
 * would mean finding it as Vitest does, and compiling one where the user has none.
 */
async function enterVitest(root: string): Promise<void> {
  env.TESTWRIGHT_SPOOL_VITEST = join(root, "package.json");
  const load = (...path: string[]) => import(pathToFileURL(join(root, "dist", ...path)).href);
  const chunk = readdirSync(join(root, "dist", "chunks")).find((name) => name.startsWith("cli-api."));
  const exported: unknown[] = Object.values(chunk ? await load("chunks", chunk) : {});
  const vitest = exported.find((value) => typeof value === "function" && value.name === "Vitest");
  // Before version 3 the class is hidden, and the sequencer is the next to be handed its instance.
  if (vitest) before(vitest, "start", giveRunners);
  else
    before((await load("node.js")).BaseSequencer, "sort", (sequencer: { ctx: Vitest }) =>
      giveRunners(sequencer.ctx),
    );
}

function before<T>(owner: unknown, method: string, work: (instance: T) => void): void {
  const { prototype } = owner as { prototype: Record<string, (...args: unknown[]) => unknown> };
  const original = prototype[method];
  prototype[method] = function (this: T, ...args) {
    work(this);
    return original?.apply(this, args);
  };
}

function packageName(root: string): string | undefined {
  const manifest = join(root, "package.json");
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).name : undefined;
}

function enter(): void {
  if (process.argv[2] === "run-driver") {
    require(here("adapters.cjs")).enterDriver();
    return;
  }
  // A runner that a test started is that test's business.
  if (env.TESTWRIGHT_SPOOL_HOST) {
    if (env.PW_TEST_REPORTER === here("playwright-reporter.cjs")) delete env.PW_TEST_REPORTER;
    return;
  }
  redirect();
  if (!/(mocha|vitest)(\.m?js)?$/.test(process.argv[1] ?? "")) return;
  const folder = dirname(realpathSync(process.argv[1] ?? ""));
  if (packageName(folder) === "vitest") enterVitest(folder).catch(() => {});
  else if (packageName(dirname(folder)) === "mocha") enterMocha(dirname(folder));
}

try {
  if (env.TESTWRIGHT_SPOOL && isMainThread) enter();
  enterRerun();
} catch {
  // The run goes on untraced, and testwright warns that it saw no test.
}

// A rerun under `testwright heal`. Playwright reads the repaired files from the spool, so that the user's own
// are never written for a trial, and takes the chosen tests for those that failed last.

import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isMainThread } from "node:worker_threads";
import { healSettings } from "./heal-settings";

const { argv, env } = process;

/** Only Playwright may see the repairs: a formatter in the same script would save them. */
function isPlaywright(): boolean {
  // The thread that loads ES modules has no arguments of its own.
  if (!isMainThread) return env.TESTWRIGHT_SPOOL_RERUN === String(process.pid);
  // A runner that a test started is that test's business.
  if (env.TESTWRIGHT_SPOOL_HOST) return false;
  return /[\\/](playwright|@playwright[\\/][\w-]+)[\\/](cli\.js$|lib[\\/])/.test(script());
}

const script = () => (fs.existsSync(argv[1] ?? "") ? fs.realpathSync(argv[1] ?? "") : "");

function overlay(files: Record<string, string>): void {
  env.TESTWRIGHT_SPOOL_RERUN = String(process.pid);
  const read = fs.readFileSync as (path: unknown, options: unknown) => unknown;
  const redirected = (path: unknown, options: unknown) =>
    read(typeof path === "string" && Object.hasOwn(files, path) ? files[path] : path, options);
  Object.assign(fs, { readFileSync: redirected });
}

/** Removes an option that takes a value, however it is written. */
function drop(option: string): void {
  const at = argv.findIndex((word) => word === option || word.startsWith(`${option}=`));
  if (at >= 0) argv.splice(at, argv[at] === option ? 2 : 1);
}

function choose(list: string): void {
  const [major = 0, minor = 0] = require(join(dirname(script()), "package.json"))
    .version.split(".")
    .map(Number);
  if (major === 1 && minor < 44) return; // it has no --last-failed, and runs everything
  drop("--shard"); // the list is of this shard already
  drop("--last-failed-file");
  argv.splice(3, 0, "--last-failed", "--pass-with-no-tests");
  const moved = env.PLAYWRIGHT_LAST_RUN_OUTPUT_FILE;
  const isRecord = (path: string) => (moved ? path === resolve(moved) : basename(path) === ".last-run.json");
  const read = fs.promises.readFile as (path: unknown, options: unknown) => unknown;
  const redirected = (path: unknown, options: unknown) =>
    read(typeof path === "string" && isRecord(path) ? list : path, options);
  Object.assign(fs.promises, { readFile: redirected });
}

export function enterRerun(): void {
  const settings = healSettings();
  if (!settings || !isPlaywright()) return;
  if (settings.overlay) overlay(settings.overlay);
  if (settings.only && isMainThread && argv[2] === "test") choose(settings.only);
}

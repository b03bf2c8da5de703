// The configuration of a replay: the project's own, with one project more, and all output kept out of the
// user's folders. scratch.go puts the declarations of `own` and `replay` in place of the two below.

import { existsSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { chromium, type PlaywrightTestConfig } from "@playwright/test";

declare const own: PlaywrightTestConfig;
declare const replay: {
  /** The folder of the project's configuration. */
  home: string;
  /** The test's place in the project. */
  path: string;
  dir: string;
  browser: string;
  browserIsAsked: boolean;
  secrets: string[];
};

type Project = NonNullable<PlaywrightTestConfig["projects"]>[number];

const outputDir = join(replay.dir, "output");
const atHome = (path: string) => resolve(replay.home, path);
const scripts = (paths?: string | string[]) => [paths ?? []].flat().map(atHome);

function withBrowser(project: Project): Project {
  const use = { ...own.use, ...project.use };
  const hasOwn = use.launchOptions?.executablePath || use.channel || existsSync(chromium.executablePath());
  if (replay.browser && (replay.browserIsAsked || !hasOwn)) {
    use.channel = undefined;
    use.launchOptions = { ...use.launchOptions, executablePath: replay.browser };
  }
  return {
    ...project,
    testDir: atHome(project.testDir ?? own.testDir ?? "."),
    outputDir,
    retries: 0,
    repeatEach: 1,
    use: {
      ...use,
      browserName: "chromium",
      actionTimeout: use.actionTimeout || 15_000,
      trace: "off",
      video: "off",
      screenshot: "off",
    },
  };
}

const projects = own.projects?.length ? own.projects : [{}];
const serving = projects.flatMap((it) => [...(it.dependencies ?? []), it.teardown]).filter(Boolean);
const fitness = (it: Project) =>
  (serving.includes(it.name) ? 0 : 4) +
  (replay.path.startsWith(atHome(it.testDir ?? own.testDir ?? ".") + sep) ? 2 : 0) +
  ((it.use?.browserName ?? it.use?.defaultBrowserType ?? "chromium") === "chromium" ? 1 : 0);
const [fittest = {}] = [...projects].sort((a, b) => fitness(b) - fitness(a));

// The project's configuration may have loaded secrets that testwright cannot see, and must yet hide.
const secrets = Object.fromEntries(replay.secrets.map((name) => [name, process.env[name] ?? ""]));
if (!process.env.TEST_WORKER_INDEX) writeFileSync(join(replay.dir, "secrets.json"), JSON.stringify(secrets));

export default {
  ...own,
  testDir: replay.dir,
  outputDir,
  reporter: "json",
  workers: 1,
  shard: null,
  tsconfig: own.tsconfig && atHome(own.tsconfig),
  globalSetup: scripts(own.globalSetup),
  globalTeardown: scripts(own.globalTeardown),
  webServer: [own.webServer ?? []].flat().map((server) => ({ ...server, cwd: atHome(server.cwd ?? ".") })),
  projects: [
    ...projects.map(withBrowser),
    {
      ...withBrowser(fittest),
      name: "testwright",
      testDir: replay.dir,
      testMatch: "replay.spec.*",
      testIgnore: [],
      grep: /./,
      grepInvert: [],
    },
  ],
} satisfies PlaywrightTestConfig;

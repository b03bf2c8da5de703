// Runs one test file under the project's own runner, in this process, or has its compiler check the file.

import fs from "node:fs";
import { createRequire, register } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { inspect, stripVTControlCharacters } from "node:util";
import type { Dynamic } from "../model";
import type { Job, Report, Result } from "./job";

/** Milliseconds for one test. A busy machine must not fail it. */
const PATIENCE = 60_000;

const job: Job = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const load = createRequire(job.path);

const plain = (text: unknown) => stripVTControlCharacters(String(text ?? ""));
const shown = (value: unknown) => inspect(value, { depth: 6, breakLength: Number.POSITIVE_INFINITY });
const oneLine = (text: unknown) => (text === undefined ? undefined : plain(text).replace(/\s*\n\s*/g, " "));

async function vitest(): Promise<Report> {
  const { startVitest } = await import(
    pathToFileURL(path.join(load.resolve("vitest/package.json"), "../dist/node.js")).href
  );
  const options = {
    root: job.folder,
    ...(job.bare && { config: false, alias: job.aliases }),
    run: true,
    watch: false,
    include: [
      path
        .relative(job.folder, job.path)
        .replaceAll(path.sep, "/")
        .replace(/[()[\]{}*?!]/g, "\\$&"),
    ],
    exclude: [],
    reporters: [{}],
    coverage: { enabled: false },
    typecheck: { enabled: false },
    pool: "threads",
    fileParallelism: false,
    cache: false,
    bail: 0,
    testTimeout: PATIENCE,
    hookTimeout: PATIENCE,
  };
  const runner = await startVitest("test", [job.path], options, { cacheDir: path.join(job.scratch, "vite") });
  const [file] = runner.state.getFiles();
  const results = (task: Dynamic, titles: string[]): Result[] => {
    if (task.tasks) return task.tasks.flatMap((inner: Dynamic) => results(inner, [...titles, inner.name]));
    const [error] = task.result?.errors ?? [];
    const passed = task.result?.state === "pass";
    return [
      {
        titles,
        passed,
        message: plain(error?.message),
        expected: oneLine(error?.expected),
        actual: oneLine(error?.actual),
      },
    ];
  };
  const failure = file?.result?.errors?.[0] ?? runner.state.getUnhandledErrors()[0];
  return { tests: file ? results(file, []) : [], failure: failure && plain(failure.message) };
}

async function jest(): Promise<Report> {
  const settings = { rootDir: job.folder, transform: {} };
  const argv = {
    _: [job.path],
    ...(job.bare && { config: JSON.stringify(settings) }),
    roots: [path.dirname(job.path)],
    testRegex: [],
    testMatch: ["**/*"],
    testPathIgnorePatterns: [],
    runTestsByPath: true,
    runInBand: true,
    watchman: false,
    coverage: false,
    collectCoverage: false,
    silent: true,
    bail: 0,
    reporters: ["summary"],
    cacheDirectory: path.join(job.scratch, "jest"),
    testTimeout: PATIENCE,
  };
  const [file] = (await load("jest").runCLI(argv, [job.folder])).results.testResults;
  const tests = (file?.testResults ?? []).map((test: Dynamic): Result => {
    const { matcherResult } = test.failureDetails?.[0] ?? {};
    const message = plain(test.failureMessages[0]).split(/\n\s+at /)[0];
    const sides = matcherResult &&
      "expected" in matcherResult && {
        expected: shown(matcherResult.expected),
        actual: shown(matcherResult.actual),
      };
    return {
      titles: [...test.ancestorTitles, test.title],
      passed: test.status === "passed",
      message,
      ...sides,
    };
  });
  return { tests, failure: file?.testExecError && plain(file.testExecError.message || file.failureMessage) };
}

/** Loads what the project has Mocha load first: by its settings, and by the script that starts it. */
async function prepareMocha(): Promise<void> {
  const manifest = path.join(job.folder, "package.json");
  const scripts: string[] = Object.values(fs.existsSync(manifest) ? (load(manifest).scripts ?? {}) : {});
  const script = scripts.find((text) => /\bmocha\b/.test(text)) ?? "";
  const options = load("mocha/lib/cli/options").loadOptions([]);
  const flags = [
    script,
    ...["import", "loader"].flatMap((name) => [options[name] ?? []].flat().map((v) => `--${name} ${v}`)),
  ];
  const line = [...flags, ...[options["node-option"] ?? []].flat().map((option) => `--${option}`)].join(" ");
  const named = (flag: string) =>
    [...line.matchAll(new RegExp(`(?:${flag})[ =]['"]?([^\\s'"]+)`, "g"))].map(([, name]) => name);
  for (const loader of named("--loader")) register(loader, pathToFileURL(manifest));
  const modules = [...named("--import"), ...[options.require ?? []].flat(), ...named("--require| -r")];
  await load("mocha/lib/cli/run-helpers").handleRequires(modules);
}

async function mocha(): Promise<Report> {
  if (!job.bare) await prepareMocha();
  const tests: Result[] = [];
  const Mocha = load("mocha");
  const runner = new Mocha({ reporter: class {}, timeout: PATIENCE }).addFile(job.path);
  await runner.loadFilesAsync();
  await new Promise((resolve) => {
    runner
      .lazyLoadFiles(true)
      .run(resolve)
      .on("pass", (test: Dynamic) => tests.push({ titles: test.titlePath(), passed: true, message: "" }))
      .on("fail", (test: Dynamic, error: Dynamic) => {
        const sides = "operator" in error && {
          expected: oneLine(error.expected),
          actual: oneLine(error.actual),
        };
        tests.push({ titles: test.titlePath(), passed: false, message: plain(error.message), ...sides });
      });
  });
  return { tests };
}

/** Checks each version of the test file alone, strictly, with the project's other settings. */
function tsc(): Report {
  const ts = load("typescript");
  const file = ts.findConfigFile(path.dirname(job.path), ts.sys.fileExists);
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => {} };
  const usual = {
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
  const own = file ? ts.getParsedCommandLineOfConfigFile(file, {}, host)?.options : {};
  // Only the global types that the file needs are loaded. Errors about any that are missing are passed over.
  const text = job.texts.join("");
  const needsJest = text.includes("it.each") && !/["'](vitest|@jest\/globals)["']/.test(text);
  const types = [...(/["']node:/.test(text) ? ["node"] : []), ...(needsJest ? ["jest"] : [])];
  const options = {
    ...(own?.target ? {} : usual),
    ...own,
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types,
    incremental: false,
    composite: false,
  };
  const versions = new Map(
    job.texts.map((text, i) => [job.path.replace(/\.\w+$/, `.${i}$&`).replaceAll(path.sep, "/"), text]),
  );
  const compiler = ts.createCompilerHost(options);
  const { readFile } = compiler;
  compiler.readFile = (name: string) => versions.get(name) ?? readFile(name);
  compiler.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
  const program = ts.createProgram([...versions.keys()], options, compiler);
  const UNKNOWN_NAME = [2304, 2307, 2580, 2582, 2591, 2593, 2503, 2792];
  const lines = [...versions.keys()].map((name) => {
    const source = program.getSourceFile(name);
    const errors = program
      .getSemanticDiagnostics(source)
      .filter((d: Dynamic) => !UNKNOWN_NAME.includes(d.code));
    return errors.map((d: Dynamic) => source.getLineAndCharacterOfPosition(d.start).line + 1);
  });
  return { lines };
}

async function main(): Promise<void> {
  const { exit } = process;
  const report = await (async () => ({ vitest, jest, mocha, tsc })[job.framework]())().catch((error) => ({
    failure: plain(error?.message ?? error),
  }));
  fs.writeFileSync(path.join(job.scratch, "report.json"), JSON.stringify(report));
  exit(0);
}

void main();

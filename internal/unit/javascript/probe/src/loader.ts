// Loads the module under test and the project's own files that it imports, rewritten. Go resolves names
// and strips types, with esbuild. Packages are left to Node.

import fs from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { parseSource, type Source } from "./ast";
import { AWAIT, RT } from "./instrument/sites";
import { instrument } from "./instrument/statements";
import type { Dynamic } from "./model";
import { runtime } from "./runtime";
import { ask, Problem } from "./wire";
import { unwatched } from "./world/guard";

/** Characters of other files that are rewritten. Past this they run as they are, unseen by the search. */
const MOST_FOLLOWED = 300_000;

const META = "$tw_meta";
const WRAPPER = ["exports", "require", "module", "__filename", "__dirname", RT, META];

interface Compiled {
  run: (...scope: unknown[]) => unknown;
  isModule: boolean;
  awaits: boolean;
}

/** Where an import leads. Own files are the project's. */
interface Resolved {
  path: string;
  own: boolean;
}

const { readFileSync } = fs;
const sources = new Map<string, Source>();
const compiled = new Map<string, Compiled>();
const resolutions = new Map<string, Resolved>();
/** The packages that only import() can load. */
const imported = new Map<string, unknown>();
let followed = 0;

export function sourceAt(file: string): Source {
  const source = sources.get(file) ?? parseSource(file, readFileSync(file, "utf8"));
  sources.set(file, source);
  return source;
}

/** The files that have been read, for what they run or for their types. */
export const filesRead = () => [...new Set([...sources.keys(), ...compiled.keys()])];

export function resolveImport(from: string, name: string): Resolved {
  const key = `${path.dirname(from)}\0${name}`;
  const resolved = resolutions.get(key) ?? ask<Resolved>({ op: "resolve", path: from, text: name });
  resolutions.set(key, resolved);
  return resolved;
}

function compile(file: string, isHome: boolean): Compiled {
  const known = compiled.get(file);
  if (known) return known;
  let text = readFileSync(file, "utf8");
  let isModule = false;
  if (file.endsWith(".json")) {
    text = `module.exports = JSON.parse(${JSON.stringify(text.replace(/^\uFEFF/, ""))})`;
  } else {
    const isFollowed = isHome || followed + text.length <= MOST_FOLLOWED;
    if (isFollowed) {
      followed += isHome ? 0 : text.length;
      text = instrument(sourceAt(file), isHome);
    }
    isModule = isFollowed
      ? sourceAt(file).program.sourceType === "module"
      : /^\s*(import|export)\b/m.test(text);
    if (isModule || !/\.c?js$/.test(file))
      text = ask<{ text: string }>({ op: "strip", path: file, text }).text;
  }
  const awaits = text.includes(`${AWAIT}(`);
  const body =
    (isModule ? '"use strict";' : "") + text.replaceAll(`${AWAIT}(`, "await (").replace(/^#!/, "//");
  // The inner function lets a file declare a variable that has the name of one of the wrapper's.
  const code = `(function (${WRAPPER}) { return (${awaits ? "async " : ""}() => {${body}\n})(); })`;
  const fresh = { run: vm.runInThisContext(code, { filename: file }), isModule, awaits };
  compiled.set(file, fresh);
  return fresh;
}

/** Thrown out of a require() that cannot go on until something has been awaited. */
class Pending {
  constructor(readonly work: () => Promise<unknown>) {}
}

function requirePackage(from: string, name: string, resolved: string): unknown {
  if (imported.has(resolved)) return imported.get(resolved);
  try {
    return createRequire(from)(resolved || name);
  } catch (error) {
    if (!/^ERR_REQUIRE_(ESM|ASYNC_MODULE)$/.test((error as Dynamic)?.code)) throw error;
    throw new Pending(async () => {
      imported.set(resolved, { __esModule: true, ...(await import(pathToFileURL(resolved).href)) });
    });
  }
}

/** One evaluation of the module and of the project's files that it imports. */
export class Copy {
  readonly modules = new Map<string, { exports: Dynamic; isModule: boolean }>();
  /** Each gives the values of the variables that one file's functions change. */
  readonly looks: (() => unknown[])[] = [];

  constructor(readonly home: string) {}

  async load(setup: string): Promise<void> {
    runtime.watch = (look) => this.looks.push(look);
    if (setup) vm.compileFunction(setup, ["require"])(createRequire(this.home));
    await this.patiently(() => this.evaluate(this.home));
  }

  private async patiently(work: () => unknown): Promise<void> {
    for (;;) {
      try {
        return void (await work());
      } catch (error) {
        if (!(error instanceof Pending)) throw error;
        await this.patiently(error.work);
      }
    }
  }

  private evaluate(file: string): unknown {
    const { run, isModule, awaits } = unwatched(() => compile(file, file === this.home));
    const module = { exports: {}, isModule, id: file, filename: file };
    const native = createRequire(file);
    const require = Object.assign((name: string) => this.require(file, name), native, { main: undefined });
    const [url, dirname] = [pathToFileURL(file).href, path.dirname(file)];
    const meta = { url, dirname, filename: file, env: process.env };
    const forget = (error: unknown) => {
      this.modules.delete(file);
      throw error;
    };
    this.modules.set(file, module);
    try {
      const self = isModule ? undefined : module.exports;
      const result = run.call(self, module.exports, require, module, file, dirname, runtime, meta);
      return awaits ? (result as Promise<unknown>).catch(forget) : undefined;
    } catch (error) {
      return forget(error);
    }
  }

  private require(from: string, name: string): unknown {
    if (isBuiltin(name)) return createRequire(from)(name);
    const { path: file, own } = resolveImport(from, name);
    if (!own) return unwatched(() => requirePackage(from, name, file));
    if (!/\.([cm]?[jt]sx?|json)$/.test(file)) {
      throw new Problem(`the import fails: ${name} needs a bundler, as Node cannot load it`, { file: from });
    }
    if (!this.modules.has(file)) {
      if (unwatched(() => compile(file, false)).awaits) throw new Pending(async () => this.evaluate(file));
      this.evaluate(file);
    }
    return this.modules.get(file)?.exports;
  }
}

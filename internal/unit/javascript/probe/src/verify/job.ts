// What Go asks of the verifier, and what it answers. Go's javascript/verify has the same types.

export interface Job {
  framework: "jest" | "mocha" | "vitest" | "tsc";
  /** The folder of the project's package, and the test file in it. */
  folder: string;
  path: string;
  scratch: string;
  /** Whether to leave the project's settings out. */
  bare: boolean;
  /** Where the module's imports lead that are neither relative nor a package's. */
  aliases: Record<string, string>;
  /** For tsc: versions of the test file to check. */
  texts: string[];
}

export interface Result {
  /** The titles of its groups, and its own. */
  titles: string[];
  passed: boolean;
  message: string;
  expected?: string;
  actual?: string;
}

export interface Report {
  tests?: Result[];
  /** Why the file as a whole did not run. */
  failure?: string;
  /** For tsc: for each text, the lines that have errors, from 1. */
  lines?: number[][];
}

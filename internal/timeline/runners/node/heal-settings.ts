// Under `testwright heal` the spool holds settings, which heal.go describes.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Settings {
  port: number;
  token: string;
  overlay?: Record<string, string>;
  only?: string;
}

export function healSettings(): Settings | undefined {
  const file = join(process.env.TESTWRIGHT_SPOOL ?? "", "heal.json");
  return process.env.TESTWRIGHT_SPOOL && existsSync(file)
    ? JSON.parse(readFileSync(file, "utf8"))
    : undefined;
}

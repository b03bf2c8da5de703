// The data that html.go writes into the page.

export interface Row {
  id: string;
  title: string;
  file: string;
  lane: string;
  status: string;
  start_ms: number;
  duration_ms: number;
  setup_ms: number;
  block: number;
  headline?: string;
  expected?: string;
  actual?: string;
  faults?: Pick<Event, "type" | "summary" | "match">[];
}

export interface Timing {
  name: string;
  count: number;
  total_ms: number;
  max_ms: number;
  attempt: number;
  event: number;
}

export interface Overlap {
  url: string;
  attempts: number[];
  failures: number;
}

interface Run {
  run_id: string;
  kind: string;
  name?: string;
  command?: string[];
  url?: string;
  shard?: string;
  started_at: string;
  exit_status?: number;
  killed?: boolean;
  notes?: string[];
}

interface Index {
  runs: Run[];
  duration_ms: number;
  attempts: Row[];
  tests: number[][];
  setups: Timing[];
  steps: Timing[];
  overlaps: Overlap[];
  more_overlaps: number;
  lost_images: number;
}

export interface Body {
  text?: string;
  size: number;
  truncated?: boolean;
  binary?: boolean;
}

export interface Event {
  timestamp: string;
  type: string;
  summary: string;
  fault?: boolean;
  id?: string;
  parent?: string;
  duration_ms?: number;
  category?: string;
  level?: string;
  error?: string;
  match?: string;
  file?: string;
  line?: number;
  payload?: Body;
  http?: {
    request_headers?: Record<string, string>;
    response_headers?: Record<string, string>;
    request_body?: Body;
    response_body?: Body;
  };
}

export interface Failure {
  message: string;
  assertion: string;
  expected: string;
  actual: string;
  stack_trace: string;
  file?: string;
  line?: number;
  url?: string;
  page_state?: string;
}

export interface Timeline {
  trace_id: string;
  run_id: string;
  runner?: string;
  started_at: string;
  duration_ms: number;
  setup_ms: number;
  teardown_ms: number;
  failure?: Failure;
  events: Event[];
}

export interface Test {
  attempts: Row[];
  /** The attempt that explains its verdict: for a flaky test, the one that failed. */
  telling: Row;
  /** The last attempt's status, or "flaky". */
  verdict: string;
}

const stored = (id: string) => document.getElementById(id) as HTMLScriptElement | null;

export const index: Index = JSON.parse(stored("index")?.text ?? "");

export const rowAt = (place: number) => index.attempts[place] as Row;
export const hasFailed = (status: string) => status === "failed" || status === "crashed";

/** In the order in which they need attention. */
export const verdicts = ["failed", "crashed", "flaky", "running", "passed", "recorded", "skipped"];

function testOf(places: number[]): Test {
  const attempts = places.map(rowAt);
  const [first, last] = [attempts[0] as Row, attempts.at(-1) as Row];
  const flaky = last.status === "passed" && hasFailed(first.status);
  return { attempts, telling: flaky ? first : last, verdict: flaky ? "flaky" : last.status };
}

export const tests = index.tests
  .map(testOf)
  .sort((a, b) => verdicts.indexOf(a.verdict) - verdicts.indexOf(b.verdict));

export const counts = new Map<string, number>();
for (const { verdict } of tests) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);

export async function timelineOf(row: Row): Promise<Timeline> {
  const block = stored(`block-${row.block}`);
  let text = block?.text ?? "";
  if (block?.type === "application/gzip") {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  }
  const line = index.attempts.indexOf(row) - index.attempts.findIndex((other) => other.block === row.block);
  return JSON.parse(text.split("\n")[line] ?? "");
}

export function imageOf(row: Row): string | undefined {
  const image = stored(`image-${index.attempts.indexOf(row)}`);
  return image ? `data:image/png;base64,${image.text}` : undefined;
}

/** Milliseconds since 1970, with the fraction that Date drops. */
export function timeOf(timestamp: string): number {
  return Date.parse(timestamp) + Number(`0.${/\.\d{3}(\d+)/.exec(timestamp)?.[1] ?? 0}`);
}

const kindsOfFamily = new Map(Object.entries({ user: "action", websocket: "network", tab: "page" }));

/** The group by which an event is coloured and filtered. */
export function kindOf({ type, category }: Pick<Event, "type" | "category">): string {
  if (type.startsWith("test:") || category === "hook" || category === "fixture") return "setup";
  const family = type.split(":")[0] ?? "";
  return kindsOfFamily.get(family) ?? family;
}

export const isWrong = (event: Event) =>
  Boolean(event.fault || event.error || event.type === "assertion:failed");

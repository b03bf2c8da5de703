import { addressOf, axis, badge, card, count, duration, el, link, mark, paged, place, set } from "./dom";
import { faultLine } from "./events";
import { hasFailed, index, type Overlap, type Row, rowAt, type Test, type Timing, tests } from "./model";

export function overview(): HTMLElement {
  const troubled = tests.filter((test) => hasFailed(test.telling.status));
  return el(
    "article",
    set(el("h2.hidden", "Overview"), { tabindex: "-1" }),
    notes(),
    troubled.length > 0 &&
      card(
        "Failures",
        "Each with what went wrong in the application meanwhile.",
        paged(troubled, 10, failure),
      ),
    tests.length === 0 && card("No tests", "This run recorded none."),
    index.attempts.length > 1 && workers(),
    el(
      ".columns",
      slowestAttempts("Slowest tests", (row) => row.duration_ms),
      slowestAttempts("Slowest setups", (row) => row.setup_ms),
      slowestSteps("Slowest hooks and fixtures", index.setups),
      slowestSteps("Slowest steps", index.steps),
    ),
    overlaps(),
  );
}

function notes() {
  const lines = index.runs.flatMap((run) => [
    ...(run.killed
      ? [`The process of run ${run.shard ?? run.run_id} was killed, so tests may be missing.`]
      : []),
    ...(run.notes ?? []),
  ]);
  const failed = index.runs.find((run) => run.exit_status);
  if (failed && !tests.some((test) => hasFailed(test.verdict))) {
    lines.unshift(`The command exited with status ${failed.exit_status}, although no test failed.`);
  }
  if (index.lost_images) lines.push(`${count(index.lost_images, "screenshot")} did not fit in this file.`);
  return lines.length > 0 && el("ul.notes", ...lines.map((line) => el("li", line)));
}

function failure(test: Test): HTMLElement {
  const row = test.telling;
  const side = (name: string, value?: string) =>
    value && el(".fault", el(`span.type.${name}`, name), el("code.name", value));
  return link(
    ".failure",
    addressOf(row),
    el(".heading", badge(test.verdict), el("b", row.title), el("span.quiet", row.file)),
    el("code.headline", row.headline),
    side("expected", row.expected),
    side("actual", row.actual),
    ...(row.faults ?? []).map(faultLine),
  );
}

function workers(): HTMLElement {
  const lanes = new Map<string, HTMLElement>();
  // A bar for each of thousands of attempts would be slow, and most would fall on the same pixel.
  const drawnUntil = new Map<string, number>();
  for (const row of index.attempts) {
    if (row.status === "skipped") continue;
    const end = row.start_ms + row.duration_ms;
    if (!hasFailed(row.status) && end < (drawnUntil.get(row.lane) ?? 0)) continue;
    drawnUntil.set(row.lane, end + index.duration_ms / 300);
    const lane = lanes.get(row.lane) ?? el(".track");
    const title = `${row.title} (${duration(row.duration_ms)})`;
    const bar = set(link(".bar", addressOf(row), row.duration_ms > index.duration_ms / 20 && row.title), {
      "data-status": row.status,
      title,
      tabindex: "-1",
    });
    lane.append(place(bar, row.start_ms, row.duration_ms, index.duration_ms));
    lanes.set(row.lane, lane);
  }
  const rows = [...lanes].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const chart = el(".chart.workers", el("span"), axis(index.duration_ms));
  for (const [name, lane] of rows) chart.append(el("span.label", name), lane);
  return card("Workers", "", set(chart, { "aria-hidden": "true" }));
}

interface Ranked {
  address: string;
  name: string;
  ms: number;
  note?: string;
}

function ranking(title: string, items: Ranked[]) {
  const line = ({ address, name, ms, note }: Ranked) =>
    link(
      ".ranked",
      address,
      place(el("i"), 0, ms, items[0]?.ms ?? 0),
      el("span.name", name),
      note && el("small", note),
      el("span.time", duration(ms)),
    );
  return items.length > 0 && card(title, "", paged(items, items.length, line));
}

function slowestAttempts(title: string, time: (row: Row) => number) {
  const slowest = tests
    .map((test) => test.attempts.reduce((a, b) => (time(b) > time(a) ? b : a)))
    .filter((row) => time(row) > 0 && row.status !== "skipped")
    .sort((a, b) => time(b) - time(a));
  return ranking(
    title,
    slowest.slice(0, 10).map((row) => ({ address: addressOf(row), name: row.title, ms: time(row) })),
  );
}

function slowestSteps(title: string, timings: Timing[]) {
  return ranking(
    title,
    timings.map((timing) => ({
      address: addressOf(rowAt(timing.attempt), timing.event),
      name: timing.name,
      ms: timing.max_ms,
      note:
        timing.count > 1 ? `${timing.count.toLocaleString("en")}×, ${duration(timing.total_ms)} in all` : "",
    })),
  );
}

function overlaps() {
  const more = index.more_overlaps ? ` ${count(index.more_overlaps, "further URL")} are not listed.` : "";
  const item = (overlap: Overlap) => sharedWrite(overlap.url, overlap.attempts.map(rowAt));
  return (
    index.overlaps.length > 0 &&
    card(
      "Concurrent writes",
      `These attempts overlapped in time and wrote to the same URL, so they may disturb each other.${more}`,
      paged(index.overlaps, 10, item),
    )
  );
}

export function sharedWrite(url: string, rows: Row[]): HTMLElement {
  const failures = rows.filter((row) => hasFailed(row.status)).length;
  const summary = el(
    "summary",
    el("code.name", url),
    failures > 0 && set(el("span.badge", `${failures} failed`), { "data-status": "failed" }),
    el("span.time", count(rows.length, "attempt")),
  );
  const attempt = (row: Row) => link(".test", addressOf(row), mark(row.status), el("span.name", row.title));
  return el("details.shared", summary, paged(rows, 10, attempt));
}

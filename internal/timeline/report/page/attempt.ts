import { addressOf, badge, button, card, duration, el, link, mark, set } from "./dom";
import { EventList, field } from "./events";
import { flameGraph } from "./flame";
import { hasFailed, imageOf, index, type Row, rowAt, type Test, type Timeline } from "./model";
import { sharedWrite } from "./overview";

export function attemptPage(test: Test, row: Row, timeline: Timeline) {
  const events = new EventList(row, timeline);
  const element = el(
    "article",
    el(".heading", badge(test.verdict), set(el("h2", row.title), { tabindex: "-1" })),
    facts(row, timeline),
    test.attempts.length > 1 && retries(test, row),
    hasFailed(row.status) && failure(row, timeline, events),
    rivals(row),
    flameGraph(row, timeline),
    events.element,
  );
  return { row, element, events };
}

function facts(row: Row, timeline: Timeline): HTMLElement {
  const fact = (name: string, value: string | 0 | undefined) => value && el("span", name, el("code", value));
  return el(
    "p.facts",
    fact("", row.file),
    fact("took ", duration(row.duration_ms)),
    fact("setup ", timeline.setup_ms && duration(timeline.setup_ms)),
    fact("teardown ", timeline.teardown_ms && duration(timeline.teardown_ms)),
    fact("on ", row.lane),
    fact("under ", timeline.runner),
    fact("trace ", row.id),
  );
}

function retries(test: Test, current: Row): HTMLElement {
  const tab = (row: Row, at: number) => {
    const name = link(".toggle", addressOf(row), mark(row.status), at ? `Retry ${at}` : "First attempt");
    return row === current ? set(name, { "aria-current": "page" }) : name;
  };
  return el(".toggles", ...test.attempts.map(tab));
}

/** Marks the part of a value in which it differs from the other. */
function difference(value: string, other: string): HTMLElement {
  const [own, others] = [[...value], [...other]];
  let [start, end] = [0, 0];
  const shorter = Math.min(own.length, others.length);
  while (start < shorter && own[start] === others[start]) start++;
  while (end < shorter - start && own.at(-1 - end) === others.at(-1 - end)) end++;
  if (start + end < 4) return el("pre", value);
  const part = (from: number, to?: number) => own.slice(from, to).join("");
  return el("pre", part(0, start), el("mark", part(start, own.length - end)), part(own.length - end));
}

function failure(row: Row, { failure }: Timeline, events: EventList): HTMLElement {
  const text = (name: string, value?: string) => (value ? field(name, el("pre", value)) : []);
  const side = (name: string, value = "", other = "") =>
    value || other ? field(name, el(`.${name}`, difference(value, other))) : [];
  const folded = (name: string, value?: string) =>
    value && el("details.folded", el("summary", name), el("pre", value));
  const message = failure?.message.trim() ?? "";
  const details = el(
    "",
    el("code.headline", row.headline),
    el(
      "dl",
      ...text("assertion", failure?.assertion),
      ...side("expected", failure?.expected, failure?.actual),
      ...side("actual", failure?.actual, failure?.expected),
      ...text("at", failure?.file && (failure.line ? `${failure.file}:${failure.line}` : failure.file)),
      ...text("page", failure?.url),
      ...events.links("meanwhile", (event) => Boolean(event.fault)),
    ),
    folded("Whole message", message === row.headline ? "" : message),
    folded("Stack trace", failure?.stack_trace),
    folded("Page state", failure?.page_state),
  );
  return el("section.card.verdict", el("h3.hidden", "Failure"), details, screenshot(row));
}

function screenshot(row: Row) {
  const src = imageOf(row);
  if (!src) return undefined;
  const image = set(el("img"), { src, alt: "The page at the failure" });
  const frame = button(".screenshot", () => frame.classList.toggle("large"), image);
  return set(frame, { title: "Enlarge or shrink" });
}

/** Lists the attempts that ran beside this one and wrote to a URL that it wrote to. */
function rivals(row: Row) {
  const at = index.attempts.indexOf(row);
  const beside = (other: Row) =>
    other !== row &&
    other.start_ms < row.start_ms + row.duration_ms &&
    row.start_ms < other.start_ms + other.duration_ms;
  const shared = index.overlaps
    .filter((overlap) => overlap.attempts.includes(at))
    .map((overlap) => sharedWrite(overlap.url, overlap.attempts.map(rowAt).filter(beside)));
  return (
    shared.length > 0 && card("Concurrent writes", "Others wrote to the same URL while this ran.", ...shared)
  );
}

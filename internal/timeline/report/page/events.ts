import { addressOf, type Child, card, duration, el, link, paged, searchBox, set, toggles } from "./dom";
import { type Body, type Event, isWrong, kindOf, type Row, type Timeline, timeOf } from "./model";

const matches = new Map<string | undefined, [label: string, meaning: string]>([
  ["trace_id", ["by trace id", "It carries this attempt's trace id."]],
  ["time", ["by time", "This was the only attempt running at the time."]],
  ["ambiguous", ["ambiguous", "Several attempts were running, and it may belong to another."]],
]);

function matchLabel(match: string | undefined) {
  const [label, title] = matches.get(match) ?? [];
  return label && title && set(el("span.match", label), { title, "data-match": match ?? "" });
}

function typeLabel(event: Pick<Event, "type" | "category">): HTMLElement {
  const words = event.type.replace(/^(user|test|network):/, "").replaceAll(":", " ");
  const name = words.replace(" started", " began").replace(" completed", " ended").replace("websocket", "ws");
  return set(el("span.type", event.category ?? name), { "data-kind": kindOf(event) });
}

export function faultLine(event: Pick<Event, "type" | "summary" | "match">): HTMLElement {
  return el(".fault", typeLabel(event), el("code.name", event.summary), matchLabel(event.match));
}

function pretty(text: string): string {
  // Numbers of many digits would not survive being parsed.
  if (!/^\s*[[{]/.test(text) || /\d{16}/.test(text)) return text;
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

function bodyText(body: Body | undefined): string | undefined {
  if (!body) return undefined;
  if (!body.text) return `${body.size} bytes${body.binary ? ", binary" : ""}`;
  return pretty(body.text) + (body.truncated ? `\n… cut, of ${body.size} bytes` : "");
}

const headerText = (headers: Record<string, string> = {}) =>
  Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");

/** The fields of an event as they are to be read. One that this page does not know is shown too. */
function fieldsOf(event: Event): [string, unknown][] {
  const {
    type,
    summary,
    fault,
    id,
    parent,
    duration_ms,
    category,
    match,
    file,
    line,
    http,
    payload,
    ...rest
  } = event;
  return Object.entries({
    ...rest,
    source_file: file && (line ? `${file}:${line}` : file),
    match: matches.get(match)?.[1],
    payload: bodyText(payload),
    request_body: bodyText(http?.request_body),
    response_body: bodyText(http?.response_body),
    request_headers: headerText(http?.request_headers),
    response_headers: headerText(http?.response_headers),
  }).filter(([, value]) => value);
}

/** A line of log text seldom names its request, so time is all that ties the two. */
function loggedDuring(request: Event, line: Event): boolean {
  if (request.type !== "network:request" || line.type !== "backend:log" || line.parent) return false;
  const after = timeOf(line.timestamp) - timeOf(request.timestamp);
  return after >= 0 && after <= (request.duration_ms ?? 0);
}

export const field = (name: string, ...value: Child[]) => [el("dt", name), el("dd", ...value)];

/** An attempt's events in order, each of which opens to its details and to the events tied to it. */
export class EventList {
  readonly element: HTMLElement;
  private readonly results = el("");
  private readonly controls = el(".controls");
  private readonly kinds = new Set<string>();
  private words: string[] = [];

  constructor(
    private readonly row: Row,
    private readonly timeline: Timeline,
  ) {
    this.element = card(
      "Timeline",
      timeline.events.length ? "" : "Nothing was recorded.",
      this.controls,
      this.results,
    );
    this.reset(0);
  }

  private reset(reach: number): void {
    const totals = new Map<string, number>();
    for (const kind of this.timeline.events.map(kindOf)) totals.set(kind, (totals.get(kind) ?? 0) + 1);
    this.kinds.clear();
    this.words = [];
    const search = searchBox("Search events", (words) => {
      this.words = words;
      this.draw(0);
    });
    this.controls.replaceChildren(
      search,
      toggles("Filter by kind", totals, this.kinds, () => this.draw(0)),
    );
    this.draw(reach);
  }

  private draw(reach: number): void {
    const shown = [...this.timeline.events.entries()].filter(([, event]) => {
      const text = this.words.length ? JSON.stringify(event).toLowerCase() : "";
      return (
        (!this.kinds.size || this.kinds.has(kindOf(event))) && this.words.every((word) => text.includes(word))
      );
    });
    this.results.replaceChildren(paged(shown, 300, ([at, event]) => this.item(at, event), reach));
  }

  private item(at: number, event: Event): HTMLElement {
    const offset = (timeOf(event.timestamp) - timeOf(this.timeline.started_at)) / 1000;
    const summary = el(
      "summary",
      el("span.time", Math.abs(offset) < 0.0005 ? "0.000" : offset.toFixed(3)),
      typeLabel(event),
      el("code.name", event.summary),
      matchLabel(event.match),
      el("span.time", event.duration_ms && duration(event.duration_ms)),
    );
    const item = set(el(isWrong(event) ? "details.event.wrong" : "details.event", summary), {
      id: `event-${at}`,
    });
    item.addEventListener("toggle", () => item.append(this.details(event)), { once: true });
    return item;
  }

  private details(event: Event): HTMLElement {
    const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
    return el(
      "dl",
      ...this.links("part of", (other) => Boolean(event.parent) && other.id === event.parent),
      ...this.links("led to", (other) => Boolean(event.id) && other.parent === event.id),
      ...this.links("meanwhile", (other) => loggedDuring(event, other)),
      ...fieldsOf(event).flatMap(([name, value]) => field(name.replaceAll("_", " "), el("pre", text(value)))),
    );
  }

  links(name: string, test: (event: Event) => boolean): HTMLElement[] {
    const found = [...this.timeline.events.entries()].filter(([, event]) => test(event));
    const line = ([at, event]: [number, Event]) => link(".plain", addressOf(this.row, at), faultLine(event));
    return found.length ? field(name, paged(found, 8, line)) : [];
  }

  reveal(at: number): void {
    const find = () => this.results.querySelector<HTMLDetailsElement>(`#event-${at}`);
    if (!find()) this.reset(at + 1);
    const item = find();
    if (!item) return;
    item.open = true;
    item.scrollIntoView({ block: "center" });
    item.querySelector("summary")?.focus({ preventScroll: true });
  }
}

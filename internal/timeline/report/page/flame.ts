import { addressOf, axis, card, count, duration, el, link, place, set } from "./dom";
import { type Event, isWrong, kindOf, type Row, type Timeline, timeOf } from "./model";

const maxBars = 1500;
const maxDepth = 12;

interface Bar {
  at: number;
  event: Event;
  start: number;
  length: number;
}

const phases = new Map(
  Object.entries({ "test:setup:completed": "setup", "test:teardown:completed": "teardown" }),
);

function laneOf({ type, duration_ms, fault }: Event): string | undefined {
  if (phases.get(type)) return duration_ms ? "steps" : undefined;
  if (type === "network:request") return "requests";
  if (type === "backend:span" || (type === "backend:log" && fault)) return "backend";
  if (type === "assertion:failed") return "failure";
  return (duration_ms && !type.startsWith("test:")) || type.startsWith("user:") ? "steps" : undefined;
}

function barOf(at: number, event: Event, origin: number): Bar {
  const length = event.duration_ms ?? 0;
  // An event that completes a phase has the time of its end.
  return {
    at,
    event,
    length,
    start: timeOf(event.timestamp) - origin - (phases.get(event.type) ? length : 0),
  };
}

/** Puts each bar under its parent, in the first row that is free. What contains another comes first. */
function stack(bars: Bar[], slack: number): Bar[][] {
  const rows: Bar[][] = [];
  const depths = new Map<string | undefined, number>();
  const rank = (bar: Bar) => (phases.get(bar.event.type) ? bar.start - slack : bar.start);
  for (const bar of bars.sort((a, b) => rank(a) - rank(b) || b.length - a.length)) {
    const isTaken = (last?: Bar) => last && last.start + last.length > bar.start + slack;
    let depth = Math.min((depths.get(bar.event.parent) ?? -1) + 1, maxDepth);
    while (depth < maxDepth && isTaken(rows[depth]?.at(-1))) depth++;
    if (bar.event.id) depths.set(bar.event.id, depth);
    while (rows.length <= depth) rows.push([]);
    rows[depth]?.push(bar);
  }
  return rows;
}

/** Draws where an attempt's time went. Each bar leads to its event, which the keyboard reaches in the list. */
export function flameGraph(row: Row, timeline: Timeline) {
  const origin = timeOf(timeline.started_at);
  const all = timeline.events.flatMap((event, at) => (laneOf(event) ? [barOf(at, event, origin)] : []));
  if (!all.length) return undefined;
  const weight = (bar: Bar) => (isWrong(bar.event) ? Number.MAX_SAFE_INTEGER : bar.length);
  const bars = all.sort((a, b) => weight(b) - weight(a)).slice(0, maxBars);
  const first = Math.min(0, ...bars.map((bar) => bar.start));
  const whole = Math.max(timeline.duration_ms, ...bars.map((bar) => bar.start + bar.length)) - first;

  const draw = ({ at, event, start, length }: Bar) => {
    const name = phases.get(event.type) ?? (event.summary || event.type).replace(/https?:\/\/[^/\s]+/, "");
    const bar = link(isWrong(event) ? ".bar.wrong" : ".bar", addressOf(row, at), el("span", name));
    set(bar, { "data-kind": kindOf(event), title: `${name} (${duration(length)})`, tabindex: "-1" });
    return place(bar, start - first, length, whole);
  };
  const chart = el(".chart.flame", el("span"), axis(whole));
  for (const lane of ["steps", "requests", "backend", "failure"]) {
    const own = bars.filter((bar) => laneOf(bar.event) === lane);
    const tracks = stack(own, whole / 1000).map((level) => el(".track", ...level.map(draw)));
    if (tracks.length) chart.append(el("span.label", lane), el(".lane", ...tracks));
  }
  const note = all.length > maxBars ? `The longest ${maxBars} of ${count(all.length, "bar")}.` : "";
  const graph = card("Flame graph", note, el(".scroller", set(chart, { "aria-hidden": "true" })));
  graph.querySelector("header")?.append(zoom(chart, whole));
  return graph;
}

function zoom(chart: HTMLElement, whole: number): HTMLElement {
  const slider = set(el("input") as HTMLInputElement, { type: "range", max: "5", step: "0.25", value: "0" });
  slider.addEventListener("input", () => {
    const scroller = chart.parentElement as HTMLElement;
    const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
    const scale = 2 ** slider.valueAsNumber;
    chart.style.width = `${100 * scale}%`;
    chart.querySelector(".axis")?.replaceWith(axis(whole, scale));
    scroller.scrollLeft = middle * scroller.scrollWidth - scroller.clientWidth / 2;
  });
  return el("label.zoom.quiet", "Zoom", slider);
}

import { attemptPage } from "./attempt";
import { button, count, duration, el, link, mark, set } from "./dom";
import { TestList } from "./list";
import { counts, index, tests, timelineOf } from "./model";
import { overview } from "./overview";

const list = new TestList();
const main = el("main");
let open: ReturnType<typeof attemptPage> | undefined;

function verdict(): [status: string, headline: string] {
  const failures = (counts.get("failed") ?? 0) + (counts.get("crashed") ?? 0);
  const flaky = counts.get("flaky") ?? 0;
  if (failures)
    return ["failed", `${failures.toLocaleString("en")} of ${count(tests.length, "test")} failed`];
  if (index.runs.some((run) => run.killed || run.exit_status)) return ["crashed", "The run did not end well"];
  if (counts.has("running")) return ["running", "Still running"];
  if (counts.has("recorded")) return ["recorded", "Recording"];
  const passed = (counts.get("passed") ?? 0) + flaky;
  if (!passed) return ["skipped", "No test ran"];
  return [flaky ? "flaky" : "passed", `${count(passed, "test")} passed${flaky ? `, ${flaky} flaky` : ""}`];
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function banner(): HTMLElement {
  const [status, headline] = verdict();
  const [run] = index.runs;
  const subject = run?.name ?? run?.command?.join(" ") ?? run?.url;
  document.title = [headline, subject].filter(Boolean).join(" · ");
  const started = new Date(run?.started_at ?? 0).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const merged = index.runs.length > 1 ? count(index.runs.length, run?.shard ? "shard" : "run") : run?.shard;
  const shares = [...counts].map(([name, total]) => {
    const share = set(el("i"), { "data-status": name });
    share.style.flexGrow = String(total);
    return share;
  });
  return el(
    "header.banner",
    el("h1", link(".plain", "#", mark(status), headline)),
    el("code.name", subject),
    el("span.quiet", [merged, started, duration(index.duration_ms)].filter(Boolean).join(" · ")),
    link(".toggle", "#", "Overview"),
    button(".toggle", switchTheme, "Theme"),
    el(".shares", ...shares),
  );
}

function show(page: HTMLElement): void {
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(page);
  main.scrollTop = 0;
  if (hadFocus) page.querySelector("h2")?.focus();
}

/** The address is #TRACE or #TRACE/EVENT, so that any place in the report can be linked to. */
async function route(): Promise<void> {
  const address = location.hash;
  const [id, event] = address.slice(1).split("/");
  const row = index.attempts.find((row) => encodeURIComponent(row.id) === id);
  const test = row && tests.find((test) => test.attempts.includes(row));
  list.select(test);
  if (!row || !test) {
    open = undefined;
    return show(overview());
  }
  if (open?.row !== row) {
    const timeline = await timelineOf(row);
    if (location.hash !== address) return;
    open = attemptPage(test, row, timeline);
    show(open.element);
  }
  if (event) open.events.reveal(Number.parseInt(event, 10) || 0);
}

const navigate = () => route().catch((error) => show(el("p.notes", `This part cannot be read: ${error}`)));

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target instanceof HTMLInputElement;
  const inList = list.element.contains(event.target as Node);
  const keys: Record<string, false | (() => unknown)> = {
    "/": !typing && (() => list.search.focus()),
    j: !typing && (() => list.step(1)),
    k: !typing && (() => list.step(-1)),
    o: !typing && (() => location.assign("#")),
    t: !typing && switchTheme,
    l: !typing && (() => main.querySelector("h2")?.focus()),
    ArrowDown: inList && (() => list.step(1)),
    ArrowUp: inList && (() => list.step(-1)),
  };
  const act = keys[event.key];
  if (!act) return;
  event.preventDefault();
  act();
}

const hint = (keys: string, meaning: string) => el("span", el("kbd", keys), meaning);
list.element.append(
  el("footer", hint("/", "search"), hint("j k", "next, back"), hint("l", "details"), hint("o", "overview")),
);
document.body.append(banner(), list.element, main);
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
// A link to the address that is already open changes nothing by itself.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) navigate();
});
navigate();

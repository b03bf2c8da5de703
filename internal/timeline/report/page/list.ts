import { addressOf, count, duration, el, link, mark, paged, searchBox, set, toggles } from "./dom";
import { counts, type Test, tests } from "./model";

const pageSize = 150;

function textOf(test: Test): string {
  const words = test.attempts.flatMap((row) => [
    row.id,
    row.headline,
    ...(row.faults ?? []).map((f) => f.summary),
  ]);
  return [test.telling.title, test.telling.file, ...words].join("\n").toLowerCase();
}

/** The tests beside the page, failures first, with their search and filters. */
export class TestList {
  readonly element: HTMLElement;
  readonly search: HTMLElement;
  private readonly results = el(".results");
  private readonly total = set(el("p.quiet"), { role: "status" });
  private readonly verdicts = new Set<string>();
  private words: string[] = [];
  private shown = tests;
  private current?: Test;

  constructor() {
    this.search = searchBox("Search names, files and errors", (words) => {
      this.words = words;
      this.filter();
    });
    const filters = toggles("Filter by verdict", counts, this.verdicts, () => this.filter());
    this.element = el("nav", el(".controls", this.search, filters, this.total), this.results);
    set(this.element, { "aria-label": "Tests" });
    this.filter();
  }

  private filter(): void {
    this.shown = tests.filter((test) => {
      if (this.verdicts.size && !this.verdicts.has(test.verdict)) return false;
      const text = this.words.length ? textOf(test) : "";
      return this.words.every((word) => text.includes(word));
    });
    const all = count(tests.length, "test");
    this.total.textContent = this.shown.length === tests.length ? all : `${this.shown.length} of ${all}`;
    this.draw();
  }

  private draw(): void {
    const reach = this.current ? this.shown.indexOf(this.current) + 1 : 0;
    this.results.replaceChildren(paged(this.shown, pageSize, (test) => this.item(test), reach));
  }

  private item(test: Test): HTMLElement {
    const { title, file, duration_ms } = test.telling;
    const item = link(
      ".test",
      addressOf(test.telling),
      mark(test.verdict),
      el("span.name", title, el("small", file)),
      el("span.time", duration(duration_ms)),
    );
    return test === this.current ? set(item, { "aria-current": "page" }) : item;
  }

  select(test: Test | undefined): void {
    this.current = test;
    const at = test ? this.shown.indexOf(test) : -1;
    const hadFocus = this.results.contains(document.activeElement);
    if (at >= this.results.querySelectorAll("a").length) this.draw();
    this.results.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.results.querySelectorAll("a")[at];
    item?.setAttribute("aria-current", "page");
    item?.scrollIntoView({ block: "nearest" });
    if (hadFocus) item?.focus();
  }

  /** Opens the next or the previous of the tests that are listed. */
  step(by: number): void {
    const next = this.shown[(this.current ? this.shown.indexOf(this.current) : -1) + by];
    if (!next) return;
    this.select(next);
    location.hash = addressOf(next.telling);
  }
}

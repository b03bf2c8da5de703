// Waits for the page to settle, and then reports what changed in it.

import { parentOf } from "../../../element/inpage/src/dom";
import { View } from "../../../element/inpage/src/view";
import { passwords } from "./fields";
import { Outcomes } from "./outcome";
import { Survey } from "./survey";
import { after, guarded, send } from "./wire";

const quietMs = 120;
/** A page that never rests is looked at this often, which is also the briefest toast that is sure to be seen. */
const longestWaitMs = 400;
/** Beyond this many separate places, the whole page is looked at. */
const mostRoots = 300;

const everything: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributes: true,
  attributeOldValue: true,
};

export class Watcher {
  readonly survey = new Survey();
  readonly outcomes = new Outcomes();
  /** When the user last began or continued an action. */
  actedAt = 0;
  /** Counts the reports in which something appeared. */
  appearances = 0;
  /** Counts the mutations and actions, so that what was worked out before one is not used after it. */
  version = 0;
  /** Gets each batch of mutations. */
  onMutation: (records: MutationRecord[]) => void = () => {};
  /** Gives the elements that are shown only while the pointer is where it is. */
  hoverShown: () => Element[] = () => [];

  private readonly observer = new MutationObserver((records) => guarded(() => this.mutated(records)));
  private readonly observed = new WeakSet<Node>();
  private readonly roots = new Set<Element>();
  private readonly containers = new Set<Element>();
  private isNew = true;
  /** A style sheet may have shown or hidden anything, with no mutation to say so. */
  private anywhere = true;
  private changedAt = 0;
  private dirtySince = 0;
  private timer = 0;

  start(): void {
    this.observer.observe(document, everything);
    this.touch();
  }

  stop(): void {
    this.observer.disconnect();
    clearTimeout(this.timer);
  }

  get isSettled(): boolean {
    return this.dirtySince === 0;
  }

  /** Reports what the last action did, before the next one can add to it. */
  beginAction(): void {
    this.flush();
    this.isNew = false;
    this.outcomes.nextTurn();
    this.continueAction();
  }

  continueAction(): void {
    this.actedAt = Date.now();
    this.anywhere ||= this.survey.isSmall;
    this.touch();
  }

  /** Asks for another look at an element. */
  revisit(element: Element): void {
    this.roots.add(element);
    this.touch();
  }

  private touch(): void {
    this.version++;
    this.changedAt = Date.now();
    this.dirtySince ||= this.changedAt;
    clearTimeout(this.timer);
    this.timer = after(Math.min(quietMs, this.dirtySince + longestWaitMs - this.changedAt), () =>
      this.flush(),
    );
  }

  private mutated(records: MutationRecord[]): void {
    for (const record of records) this.note(record);
    this.touch();
    this.onMutation(records);
  }

  private note({ type, target, addedNodes, removedNodes, attributeName, oldValue }: MutationRecord): void {
    const element =
      target instanceof Element ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
    if (attributeName === "type" && oldValue === "password" && element) passwords.add(element);
    if (!element) {
      this.anywhere = true;
      return;
    }
    this.containers.add(type === "attributes" ? (element.parentElement ?? element) : element);
    if (this.roots.size > mostRoots) this.anywhere = true;
    if (this.anywhere) return;
    const nodes = [...addedNodes, ...removedNodes];
    if (type !== "childList" || element.childElementCount < 3 || nodes.some(isText)) this.roots.add(element);
    else for (const node of addedNodes) if (node instanceof Element) this.roots.add(node);
  }

  flush(): void {
    const records = this.observer.takeRecords();
    if (records.length > 0) this.mutated(records);
    if (this.isSettled || document.readyState === "loading" || !document.body) return;
    clearTimeout(this.timer);
    this.dirtySince = 0;

    const view = new View();
    for (const shadow of view.shadowRoots()) {
      if (!this.observed.has(shadow)) this.observer.observe(shadow, everything);
      this.observed.add(shadow);
    }
    const recounts = this.survey.recount(this.containers);
    const roots = this.anywhere ? [document.body] : this.roots;
    const differences = this.survey.update(view, roots, new Set(this.hoverShown()));
    const changes = this.outcomes.choose(view, differences, recounts, this.isNew);
    this.roots.clear();
    this.containers.clear();
    this.anywhere = false;
    // A page that its script draws is still new while it is empty.
    this.isNew &&= changes.length === 0;
    if (changes.length === 0) return;
    if (changes.some((change) => change.kind === "appeared")) this.appearances++;
    send({ type: "changes", time: this.changedAt, title: document.title, changes });
  }
}

function isText(node: Node): boolean {
  return node instanceof Text && /\S/.test(node.data);
}

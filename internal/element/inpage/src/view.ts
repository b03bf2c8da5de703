import { childNodesOf, contains, isInputButton, parentOf, type Root } from "./dom";

/** Thrown when a View has done all the work that it was allowed. */
export class OutOfBudget extends Error {}

/** A backstop for pages on which the counted work is far slower than usual. */
const longestMs = 250;

const unread = "script,style,noscript,head";

/**
 * The page at one moment, with what has been worked out about it. It must not outlive a change to the DOM.
 *
 * Its budget counts work, in units of about a microsecond, so that a busy machine gives the same locators.
 */
export class View {
  readonly names = new Map<Element, { text: string; typed: boolean }>();
  private readonly texts = new Map<Node, string>();
  private readonly selections = new Map<string, Element[]>();
  private shadows?: ShadowRoot[];
  private labels?: Map<Element, HTMLLabelElement[]>;
  private irregular?: Set<Node>;
  private budget = Number.POSITIVE_INFINITY;
  private deadline = Number.POSITIVE_INFINITY;

  /** Runs work until it ends or has spent the budget. */
  limited(budget: number, work: () => void): void {
    this.budget = budget;
    this.deadline = performance.now() + longestMs;
    try {
      work();
    } catch (error) {
      if (!(error instanceof OutOfBudget)) throw error;
    } finally {
      this.budget = this.deadline = Number.POSITIVE_INFINITY;
    }
  }

  spend(units: number): void {
    this.budget -= units;
    if (this.budget < 0 || (units > 5 && performance.now() > this.deadline)) throw new OutOfBudget();
  }

  /** Every open shadow root, each before those inside it. */
  shadowRoots(): ShadowRoot[] {
    if (this.shadows) return this.shadows;
    const found: ShadowRoot[] = [];
    const search = (root: Root) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        const shadow = (node as Element).shadowRoot;
        if (shadow) {
          found.push(shadow);
          search(shadow);
        }
      }
    };
    search(document);
    this.shadows = found;
    return found;
  }

  /** What a CSS selector matches in a scope and the shadow roots under it, in Playwright's order. */
  select(selector: string, scope: Element | Document = document): Element[] {
    let found = scope === document ? this.selections.get(selector) : undefined;
    if (found) return found;
    found = [];
    for (const root of [scope, ...this.shadowRoots().filter((shadow) => contains(scope, shadow))]) {
      const list = root.querySelectorAll(selector);
      for (let i = 0, length = list.length; i < length; i++) found.push(list[i] as Element);
    }
    if (scope === document) this.selections.set(selector, found);
    return found;
  }

  /** The text that Playwright matches: hidden text counts, as do shadow roots and the captions of inputs. */
  text(node: Node): string {
    let text = this.texts.get(node);
    if (text === undefined) {
      text = this.readText(node);
      this.texts.set(node, text);
    }
    return text;
  }

  private readText(node: Node): string {
    if (node instanceof Comment) return "";
    if (!this.irregularNodes().has(node)) return (node.textContent ?? "").replace(/[\u200b\u00ad]/g, "");
    if (isInputButton(node)) return node.value;
    if (node instanceof Element && node.matches(unread)) return "";
    return childNodesOf(node).reduce((text, child) => text + this.text(child), "");
  }

  /** The nodes for which textContent, which is far quicker, would give the wrong text. */
  private irregularNodes(): Set<Node> {
    if (this.irregular) return this.irregular;
    this.irregular = new Set();
    const causes = this.select(`${unread},input[type=submit],input[type=button],input[type=reset]`);
    for (const cause of [...causes, ...this.shadowRoots().map((shadow) => shadow.host)]) {
      for (let at: Element | null = cause; at && !this.irregular.has(at); at = parentOf(at)) {
        this.irregular.add(at);
      }
    }
    return this.irregular;
  }

  /** Each labelled control with its labels. The DOM's own .labels searches the document at every call. */
  labelled(): Map<Element, HTMLLabelElement[]> {
    if (this.labels) return this.labels;
    this.labels = new Map();
    for (const label of this.select("label")) {
      if (label instanceof HTMLLabelElement && label.control) {
        this.labels.set(label.control, [...(this.labels.get(label.control) ?? []), label]);
      }
    }
    return this.labels;
  }
}

// Small questions about the DOM, answered across shadow roots.

export type Root = Document | ShadowRoot;

export const testIdAttributes = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

const controlRoles =
  "button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem combobox slider";

/** What a person can operate. */
export const controls = `a[href],button,input,select,textarea,summary,${controlRoles
  .split(" ")
  .map((role) => `[role=${role}]`)
  .join()}`;

export const dialogs = "dialog,[role=dialog],[role=alertdialog]";
export const headings = "h1,h2,h3,h4,h5,h6,[role=heading]";

export function attribute(element: Element, name: string): string {
  return element.getAttribute(name) ?? "";
}

export function squeeze(text: string): string {
  return text
    .replace(/[\u200b\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Cuts text short without splitting a surrogate pair. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : node.parentElement;
}

/** The element and its ancestors, nearest first. */
export function lineage(element: Element): Element[] {
  const all = [];
  for (let at: Element | null = element; at; at = parentOf(at)) all.push(at);
  return all;
}

export function closest(element: Element, selector: string): Element | undefined {
  const found = element.closest(selector);
  const root = found ? null : element.getRootNode();
  return found ?? (root instanceof ShadowRoot ? closest(root.host, selector) : undefined);
}

export function contains(outer: Node, inner: Node): boolean {
  if (outer.contains(inner)) return true;
  const root = inner.getRootNode();
  return root instanceof ShadowRoot && contains(outer, root.host);
}

/** The elements that an attribute such as aria-labelledby refers to. */
export function referenced(element: Element, name: string): Element[] {
  const ids = element.getAttribute(name);
  const root = ids && element.getRootNode();
  if (!ids || !(root instanceof Document || root instanceof ShadowRoot)) return [];
  return [...new Set(ids.split(" "))].flatMap((id) => root.getElementById(id) ?? []);
}

/** Whether the element is rendered, whatever its size. */
export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const style = getComputedStyle(element);
  if (style.display !== "contents" || style.visibility !== "visible") return false;
  const parent = parentOf(element);
  return parent !== null && isRendered(parent);
}

/** Visible as Playwright means it: rendered and with an area. Opacity does not count. */
export function isVisible(element: Element): boolean {
  if (!isRendered(element)) return false;
  let box = element.getBoundingClientRect();
  if (box.width === 0 && getComputedStyle(element).display === "contents") {
    const range = document.createRange();
    range.selectNodeContents(element);
    box = range.getBoundingClientRect();
  }
  return box.width > 0 && box.height > 0;
}

/** Whether the element's text is something that a person typed. */
export function holdsTyping(element: Element): boolean {
  return element.localName === "textarea" || (element instanceof HTMLElement && element.isContentEditable);
}

export function isInputButton(element: Node): element is HTMLInputElement {
  return element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
}

export function childNodesOf(node: Node): Node[] {
  const all: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) all.push(child);
  if (node instanceof Element && node.shadowRoot) all.push(...childNodesOf(node.shadowRoot));
  return all;
}

/** The first few shown pieces of text in an element, without what was typed. */
export function shownTexts(element: Element, limit: number): { text: string; holder: Element }[] {
  const found: { text: string; holder: Element }[] = [];
  let visits = limit * 12;
  const visit = (holder: Element, parent: Node) => {
    for (
      let node = parent.firstChild;
      node && found.length < limit && visits-- > 0;
      node = node.nextSibling
    ) {
      if (node instanceof Text) {
        const text = squeeze(node.data);
        if (text) found.push({ text, holder });
      } else if (node instanceof Element) enter(node);
    }
  };
  const enter = (holder: Element) => {
    if (holder.localName === "select" || holdsTyping(holder) || !isRendered(holder)) return;
    if (holder.shadowRoot) visit(holder, holder.shadowRoot);
    visit(holder, holder);
  };
  enter(element);
  return found;
}

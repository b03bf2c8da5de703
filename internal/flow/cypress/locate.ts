// Playwright's locators, which Cypress lacks, in brief. See ../jstest/library.go for how these are printed.

import { quoteRegExp } from "../jstest/helpers";

export type Sought = string | RegExp;

export type Locator = {
  css?: string;
  xpath?: string;
  role?: string;
  name?: Sought;
  label?: Sought;
  text?: Sought;
  attribute?: string;
  value?: Sought;
  exact?: boolean;
  hasText?: string;
  visible?: boolean;
  nth?: number;
};

export type Query = Locator | Locator[];

/** Each locator of a list searches inside what the one before it found. */
export function locate(page: Element, query: Query): Element[] {
  let found = [page];
  for (const locator of [query].flat()) {
    const { hasText, visible, nth } = locator;
    const inside = found.flatMap((scope) => search(scope, locator));
    found = Array.from(new Set(inside))
      .filter((it) => !hasText || fitsText(textIn(it), hasText))
      .filter((it) => !visible || isShown(it));
    if (nth !== undefined) found = found.slice(nth).slice(0, 1);
  }
  return found;
}

export function search(scope: Element, locator: Locator): Element[] {
  const { css, xpath, role, name, label, text, attribute, value } = locator;
  const fits = (seen: string | null, sought?: Sought) =>
    seen !== null && fitsText(seen, sought ?? "", locator.exact);
  const framed = (scope as HTMLIFrameElement).contentDocument?.documentElement;
  const root = framed ?? scope;
  if (xpath) {
    const isPage = root === root.ownerDocument.documentElement;
    const path = isPage ? xpath : xpath.replace(/^\//, "./");
    const list = root.ownerDocument.evaluate(path, root, null, 7);
    const item = (_: unknown, i: number) => list.snapshotItem(i) as Element;
    return Array.from({ length: list.snapshotLength }, item);
  }
  return descendants(root).filter((it) => {
    if (css) return it.matches(css);
    if (attribute) return fits(it.getAttribute(attribute), value);
    if (label) return labelsOf(it).some((seen) => fits(seen, label));
    if (role) return hasRole(it, role) && (!name || fits(nameOf(it), name));
    const hasText = (element: Element) => fits(textIn(element), text);
    return hasText(it) && !childrenOf(it).some(hasText);
  });
}

export function childrenOf(element: Element): Element[] {
  const shadow = Array.from(element.shadowRoot?.children ?? []);
  return Array.from(element.children).concat(shadow);
}

export function descendants(element: Element): Element[] {
  return childrenOf(element).flatMap((it) => [it, ...descendants(it)]);
}

/** Unless it must be exact, a part of the text in any case will do. */
export function fitsText(seen: string, sought: Sought, exact = false): boolean {
  if (typeof sought !== "string") return sought.test(seen);
  const source = quoteRegExp(tidy(sought));
  const pattern = exact ? new RegExp(`^${source}$`) : new RegExp(source, "i");
  return pattern.test(tidy(seen));
}

export function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function textIn(node: Node): string {
  const element = node as HTMLInputElement;
  if (node.nodeType !== 1) return node.nodeType === 3 ? `${node.nodeValue}` : "";
  if (element.matches("head, head *, script, style, noscript")) return "";
  if (element.matches("input[type=submit], input[type=button]")) {
    return element.value;
  }
  const shadow = Array.from(element.shadowRoot?.childNodes ?? []);
  return Array.from(node.childNodes).concat(shadow).map(textIn).join("");
}

export function styleOf(element: Element) {
  return element.ownerDocument.defaultView?.getComputedStyle(element);
}

export function isShown(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width * height > 0 && styleOf(element)?.visibility === "visible";
}

export function labelsOf(element: Element): string[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = ids.flatMap((id) => root.getElementById(id) ?? []);
  if (named.length) return [named.map(textIn).join(" ")];
  const own = element.getAttribute("aria-label");
  if (own?.trim()) return [own];
  return Array.from((element as HTMLInputElement).labels ?? [], textIn);
}

export function hasRole(element: Element, role: string): boolean {
  const inputs = (types: string) => types.replace(/\w+/g, "input[type=$&]");
  const outer = ":not(:is(article, aside, main, nav, section) *)";
  const tags: Record<string, string> = {
    banner: `header${outer}`,
    button: `button, ${inputs("button, submit, reset, image, file")}`,
    cell: "td",
    checkbox: inputs("checkbox"),
    columnheader: "th:not([scope=row])",
    combobox: "select:not([multiple], [size]), input[list]",
    complementary: "aside",
    contentinfo: `footer${outer}`,
    group: "fieldset, details, optgroup",
    heading: "h1, h2, h3, h4, h5, h6",
    img: 'img:not([alt=""]), svg',
    link: "a[href], area[href]",
    list: "ul, ol, menu",
    listbox: "select[multiple], select[size]",
    listitem: "li",
    navigation: "nav",
    paragraph: "p",
    progressbar: "progress",
    radio: inputs("radio"),
    region: "section[aria-label], section[aria-labelledby]",
    row: "tr",
    rowgroup: "thead, tbody, tfoot",
    rowheader: "th[scope=row]",
    searchbox: inputs("search"),
    separator: "hr",
    slider: inputs("range"),
    spinbutton: inputs("number"),
    status: "output",
    textbox: `textarea, input:not([type]), ${inputs("text, email, password, tel, url, date, time")}`,
  };
  const own = element.getAttribute("role")?.trim().split(" ")[0];
  if (own ? own !== role : !element.matches(tags[role] ?? role)) return false;
  const drawn = element.closest("select") ?? element;
  return (
    drawn.getClientRects().length > 0 &&
    styleOf(drawn)?.visibility === "visible" &&
    !element.closest("[aria-hidden=true]")
  );
}

/** The accessible name, for the common ways of giving one. */
export function nameOf(element: Element): string {
  const content = (node: Node): string => {
    const part = node as Element;
    if (node.nodeType !== 1) return textIn(node);
    const display = styleOf(part)?.display;
    if (display === "none" || part.matches("[aria-hidden=true]")) return "";
    const own = part.getAttribute("aria-label") ?? part.getAttribute("alt");
    const text = own ?? Array.from(node.childNodes, content).join("");
    return display === "inline" ? text : ` ${text} `;
  };
  const isField = element.matches("input, select, textarea");
  const caption = element.querySelector(":scope > :is(legend, caption)");
  const names = [
    labelsOf(element).join(" "),
    element.matches("input") ? textIn(element) : "",
    isField ? element.getAttribute("alt") : content(caption ?? element),
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ];
  return names.map((name) => tidy(name ?? "")).find(Boolean) ?? "";
}

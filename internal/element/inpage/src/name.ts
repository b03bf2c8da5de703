// Accessible names (https://www.w3.org/TR/accname-1.2/), with the choices that Playwright makes where that is open.

import { attribute, childNodesOf, holdsTyping, isInputButton, referenced, squeeze } from "./dom";
import { isHiddenFromRoles, isPresentational, roleOf } from "./role";
import type { View } from "./view";

const set = (words: string) => new Set(words.split(" "));

const neverNamed = set(
  "caption code definition deletion emphasis generic insertion mark paragraph presentation strong subscript superscript term time",
);
const namedByContent = set(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem",
);
/** These lend their content to an ancestor's name, as do elements with no role. */
const lendContent = set(
  "caption code contentinfo definition deletion emphasis insertion list listitem mark none paragraph presentation region row rowgroup strong subscript superscript table term time",
);
const ranges = set("progressbar scrollbar slider spinbutton meter");
const captionTags = new Map([
  ["fieldset", "legend"],
  ["figure", "figcaption"],
  ["table", "caption"],
]);

/** The work of one element's part in a name: mostly three computed styles. */
const costOfPart = 12;

/** How an element came to be part of a name. */
interface Route {
  inside?: boolean;
  /** Through a label or a caption, where all content counts. */
  label?: boolean;
  labelledBy?: boolean;
  /** The label is hidden, so its hidden content counts too. */
  hidden?: boolean;
}

/** The element's name. typed means that the content of a field is part of it. */
export function nameOf(view: View, element: Element): { text: string; typed: boolean } {
  let name = view.names.get(element);
  if (!name) {
    const naming = new Naming(view);
    const text = neverNamed.has(roleOf(element)) ? "" : squeeze(naming.part(element, {}));
    name = { text, typed: naming.typed };
    view.names.set(element, name);
  }
  return name;
}

class Naming {
  typed = false;
  private readonly visited = new Set<Element>();

  constructor(private readonly view: View) {}

  part(element: Element, route: Route): string {
    if (this.visited.has(element) || element.matches("script,style,noscript,template")) return "";
    this.view.spend(costOfPart);
    if (!route.hidden && isHiddenFromRoles(element)) return "";
    const references = route.labelledBy ? [] : referenced(element, "aria-labelledby");
    const referred = this.labels(references, { labelledBy: true });
    if (referred) return referred;

    this.visited.add(element);
    const role = roleOf(element);
    const value = route.inside || route.label ? this.value(element, role) : undefined;
    if (value !== undefined) return value;
    const label = attribute(element, "aria-label");
    if (label.trim()) return label;
    const native = isPresentational(role) ? undefined : this.native(element, route);
    if (native !== undefined) return native;

    const lends = route.inside && (role === "" || lendContent.has(role));
    if (lends || route.label || namedByContent.has(role) || element.localName === "summary") {
      const content = this.content(element, { ...route, inside: true });
      if (route.inside || route.label ? content : content.trim()) return content;
    }
    return isPresentational(role) ? "" : attribute(element, "title");
  }

  private labels(labels: Element[], route: Route): string {
    const parts = labels.map((label) =>
      this.part(label, { ...route, label: true, hidden: isHiddenFromRoles(label) }),
    );
    return parts.filter(Boolean).join(" ");
  }

  /** What a control adds to the name of something else. */
  private value(element: Element, role: string): string | undefined {
    if (role === "menu") return "";
    const isField = /^(textbox|searchbox|combobox|listbox)$/.test(role);
    if (!isField && !ranges.has(role)) return undefined;
    this.typed = true;
    if (element instanceof HTMLSelectElement)
      return [...element.selectedOptions].map((o) => o.text).join(" ");
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
    if (role === "textbox" || role === "searchbox") return element.textContent ?? "";
    return attribute(element, "aria-valuetext") || attribute(element, "aria-valuenow");
  }

  /** The name that HTML or SVG gives this kind of element, if it settles the matter. */
  private native(element: Element, route: Route): string | undefined {
    const tag = element.localName;
    const title = attribute(element, "title");
    if (isInputButton(element)) {
      return element.value.trim() || ({ submit: "Submit", reset: "Reset" }[element.type] ?? title);
    }
    const labels = this.view.labelled().get(element);
    if (labels) return this.labels(labels, {});
    if (element.matches("input[type=file]")) return "Choose File";
    if (element.matches("input[type=image]")) return attribute(element, "alt") || title || "Submit";
    if (tag === "input" || tag === "textarea") return title || attribute(element, "placeholder");
    if (tag === "select" || tag === "output") return title;
    if (tag === "img" || tag === "area") return attribute(element, "alt").trim() || title;
    const captionTag = element instanceof SVGElement ? "title" : captionTags.get(tag);
    const caption = captionTag && [...element.children].find((child) => child.localName === captionTag);
    return caption ? this.labels([caption], route) : undefined;
  }

  private content(element: Element, route: Route): string {
    if (holdsTyping(element)) this.typed = true;
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const own = () => childNodesOf(element).filter((node) => !(node as Element | Text).assignedSlot);
    let text = generatedText(element, "::before");
    for (const node of slotted.length > 0 ? slotted : [...own(), ...referenced(element, "aria-owns")]) {
      if (node instanceof Text) text += node.data;
      if (!(node instanceof Element)) continue;
      const gap = getComputedStyle(node).display !== "inline" || node.localName === "br" ? " " : "";
      text += gap + this.part(node, route) + gap;
    }
    return text + generatedText(element, "::after");
  }
}

const cssString = /"((?:[^"\\]|\\.)*)"/g;

function generatedText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility === "hidden") return "";
  // What follows a slash is the alternative text, and it alone is read out.
  const spoken = /^(?:"(?:[^"\\]|\\.)*"|[^"/])*\/(.*)$/.exec(content)?.[1] ?? content;
  if (spoken.replace(cssString, "").trim()) return "";
  const text = [...spoken.matchAll(cssString)]
    .map((match) => match[1])
    .join("")
    .replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi, (_, hex, plain) => plain ?? String.fromCodePoint(+`0x${hex}`));
  return style.display === "inline" ? text : ` ${text} `;
}

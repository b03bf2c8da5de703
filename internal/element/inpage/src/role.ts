// ARIA roles, as Playwright's getByRole assigns them.

import { attribute, closest, isRendered, referenced } from "./dom";

/** The elements that may have each role without saying so. */
const tagsOfRole: Record<string, string> = {
  article: "article",
  banner: "header",
  blockquote: "blockquote",
  button: "button,input",
  caption: "caption",
  cell: "td",
  checkbox: "input",
  code: "code",
  columnheader: "th",
  combobox: "select,input",
  complementary: "aside",
  contentinfo: "footer",
  definition: "dd",
  deletion: "del",
  dialog: "dialog",
  emphasis: "em",
  figure: "figure",
  form: "form",
  gridcell: "td",
  group: "details,fieldset,optgroup",
  heading: "h1,h2,h3,h4,h5,h6",
  img: "img,svg",
  insertion: "ins",
  link: "a,area",
  list: "ul,ol,menu",
  listbox: "datalist,select",
  listitem: "li",
  main: "main",
  mark: "mark",
  meter: "meter",
  navigation: "nav",
  option: "option",
  paragraph: "p",
  progressbar: "progress",
  radio: "input",
  region: "section",
  row: "tr",
  rowgroup: "thead,tbody,tfoot",
  rowheader: "th",
  search: "search",
  searchbox: "input",
  separator: "hr",
  slider: "input",
  spinbutton: "input",
  status: "output",
  strong: "strong",
  subscript: "sub",
  superscript: "sup",
  table: "table",
  term: "dt,dfn",
  textbox: "textarea,input",
  time: "time",
};

const roleOfTag = new Map(
  Object.entries(tagsOfRole).flatMap(([role, tags]) => tags.split(",").map((tag) => [tag, role] as const)),
);

const knownRoles = new Set([
  ...Object.keys(tagsOfRole),
  ..."alert alertdialog application directory document feed generic grid log marquee math menu".split(" "),
  ..."menubar menuitem menuitemcheckbox menuitemradio none note presentation radiogroup scrollbar".split(" "),
  ..."switch tab tablist tabpanel timer toolbar tooltip tree treegrid treeitem".split(" "),
]);

const roleOfInput: Record<string, string> = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const named = "[aria-label],[aria-labelledby]";
/** An element cannot give up its role while it takes the focus or has ARIA of its own. */
const keepsRole = `${named},[aria-describedby],[aria-live],[tabindex],a[href],:is(button,input,select,textarea):enabled`;
const sections =
  ":is(article,aside,main,nav,section):not([role]),[role=article],[role=complementary],[role=main],[role=navigation],[role=region]";

/** A selector that matches at least every element with the role. */
export function selectorOfRole(role: string): string {
  const stated = `[role~="${CSS.escape(role)}"]`;
  return Object.hasOwn(tagsOfRole, role) ? `${tagsOfRole[role]},${stated}` : stated;
}

export function isPresentational(role: string): boolean {
  return role === "none" || role === "presentation";
}

export function roleOf(element: Element): string {
  const stated = statedRole(element);
  return stated && !(isPresentational(stated) && element.matches(keepsRole)) ? stated : nativeRole(element);
}

function statedRole(element: Element | null | undefined): string {
  const roles = element?.getAttribute("role");
  return roles?.split(" ").find((role) => knownRoles.has(role)) ?? "";
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  const role = roleOfTag.get(tag) ?? "";
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? role : "";
    case "header":
    case "footer":
      return closest(element, sections) ? "" : role;
    case "form":
    case "section":
      return element.matches(named) ? role : "";
    case "img":
      return element.matches(`[alt=""]:not([title],${keepsRole})`) ? "presentation" : role;
    case "input":
      return inputRole(element as HTMLInputElement);
    case "select":
      return element.hasAttribute("multiple") || (element as HTMLSelectElement).size > 1
        ? "listbox"
        : "combobox";
    case "li":
      return isPresentational(statedRole(element.parentElement)) ? "none" : role;
    case "tr":
    case "td":
    case "th":
      return tablePartRole(element);
    default:
      return role;
  }
}

function inputRole(input: HTMLInputElement): string {
  const suggests = /^(text|search|email|tel|url)$/.test(input.type) && referenced(input, "list").length > 0;
  return suggests ? "combobox" : (roleOfInput[input.type] ?? "textbox");
}

function tablePartRole(part: Element): string {
  const table = part.closest("table");
  const tableRole = statedRole(table);
  if (isPresentational(tableRole) && !table?.matches(keepsRole)) return "none";
  if (part.localName === "tr") return "row";
  if (part.localName === "td") return tableRole.endsWith("grid") ? "gridcell" : "cell";
  const scope = attribute(part, "scope");
  if (/^(row|col)(group)?$/.test(scope)) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const beside = [part.previousElementSibling, part.nextElementSibling].filter((cell) => cell !== null);
  if (beside.length === 0 && table?.rows.length === 1) return "";
  const besideData = beside.some(
    (cell) => cell.localName === "td" && (cell.firstElementChild || cell.textContent?.trim()),
  );
  return besideData ? "rowheader" : "columnheader";
}

/** Whether getByRole, and the names of other elements, leave this element out. */
export function isHiddenFromRoles(element: Element): boolean {
  const shownBy = element.localName === "option" ? (element.closest("select") ?? element) : element;
  return !isRendered(shownBy) || closest(element, "[aria-hidden=true i]") !== undefined;
}

// Tells the keys that are commands from those that only edit a field.

import { editorOf, isPicker, isToggle } from "./fields";

export function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  const held = { Control: event.ctrlKey, Alt: event.altKey, Meta: event.metaKey, Shift: event.shiftKey };
  return Object.entries(held).flatMap(([name, down]) => (down ? [name] : []));
}

/** The character that a key types, or "". AltGr, and Option on a Mac, type characters too. */
export function characterOf(event: KeyboardEvent): string {
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  return [...event.key].length === 1 && !shortcut ? event.key : "";
}

/** The key as Playwright spells it. */
export function spell(event: KeyboardEvent): string {
  const single = [...event.key].length === 1;
  const key = event.key === " " ? "Space" : single && !/^[!-~]$/.test(event.key) ? event.code : event.key;
  // The Shift that makes "?" is already in the character.
  const modifiers = modifiersOf(event);
  return [...(single && key === event.key && modifiers.join() === "Shift" ? [] : modifiers), key].join("+");
}

const noCommand =
  /^(Shift|Control|Alt|AltGraph|Meta|OS|Fn|.*Lock|Dead|Process|Unidentified|Compose|Audio.*|Media.*|PrintScreen|F5|F11|F12)$/;
/** The browser's own: tabs, the address bar, reloading, history, zoom and the developer tools. */
const browserShortcut =
  /^((Control|Meta)\+(Shift\+)?([lnrtw0=+-]|Tab|PageUp|PageDown)|Control\+Shift\+[cij]|Alt\+(ArrowLeft|ArrowRight|Tab)|Meta\+[[\]])$/i;
const editing =
  /^((Control|Meta|Alt|Shift)\+)*(Backspace|Delete|ArrowLeft|ArrowRight|Home|End|Insert)$|^(Control|Meta)\+(Shift\+)?[acvxyz]$/i;
const vertical = /^(ArrowUp|ArrowDown|PageUp|PageDown)$/;

/** Whether a key is an action of its own. "unless typed" is for Enter where it may make a new line. */
export function isCommand(event: KeyboardEvent, element: Element): boolean | "unless typed" {
  const { key } = event;
  // The Enter that ends a composition belongs to the input method.
  if (event.isComposing || event.keyCode === 229 || !key || noCommand.test(key)) return false;
  if (browserShortcut.test(spell(event))) return false;
  if (element.localName === "select") return false;
  if (isToggle(element)) return key !== " " && !key.startsWith("Arrow");
  const editor = editorOf(element);
  if (!editor) return true;
  if (characterOf(event) || editing.test(spell(event))) return false;
  if (isPicker(editor)) return key === "Enter";
  const multiline = editor.localName !== "input";
  // In a field of one line, the arrows move through suggestions.
  if (vertical.test(key))
    return editor.matches("input:not([type=number]),[role=combobox],[aria-activedescendant]");
  return key === "Enter" && multiline && !event.ctrlKey && !event.metaKey ? "unless typed" : true;
}

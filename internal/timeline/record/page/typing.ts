// Typing, keys, choices in a select, and uploads.

import { closest } from "../../../element/inpage/src/dom";
import { targetOf } from "../../../element/inpage/src/target";
import { contentOf, editorOf, isField, isFileInput, isPicker, secretName } from "./fields";
import { characterOf, isCommand, spell } from "./keyboard";
import type { Pointer, Press } from "./pointer";
import type { Watcher } from "./watcher";
import { type Action, type Draft, draft, report, send, soon } from "./wire";

const longestValue = 100_000;

/** A stretch of typing in one field. */
interface Entry {
  editor: HTMLElement;
  draft: Draft;
  /** The characters typed, as long as typing them into the emptied field would give the same. */
  keys?: string;
  /** The content as the browser last left it. Any other is the page's doing. */
  content: string;
  rewritten?: boolean;
  /** The character of a key that is down and has not reached the field yet. */
  awaited?: string;
}

export class Typing {
  /** When a key that may make a click of its own last went down or up. */
  activatedAt = 0;
  private entry?: Entry;
  private choice?: { select: Element; draft: Draft };
  private enter?: Draft;
  private tab?: { id: number; appearances: number };
  private chooser?: { input: HTMLInputElement; press?: Press };
  private uploaded?: File;

  constructor(
    private readonly watcher: Watcher,
    private readonly pointer: Pointer,
  ) {}

  keyDown(event: KeyboardEvent, element: Element): void {
    this.review();
    if (activates(event)) this.activatedAt = Date.now();
    if (this.entry) this.entry.awaited = undefined;
    if (isInClosedRoot(element)) {
      send({
        type: "note",
        text: `keys typed in the closed shadow root of <${element.localName}> were not recorded`,
      });
      return;
    }
    const command = isCommand(event, element);
    const editor = editorOf(element);
    if (command === "unless typed") {
      this.enter = draft({
        kind: "press",
        value: spell(event),
        target: this.entry?.draft.action.target ?? targetOf(element),
      });
      // The new line of a real keyboard comes in a later task, unless the key was cancelled.
      soon(() => event.defaultPrevented && this.review());
    } else if (command) this.press(event, element);
    else if (editor && !isPicker(editor) && (characterOf(event) || event.key === "Backspace")) {
      // A mask may cancel the key and write the field itself, with no input event at all.
      const entry = this.entryFor(editor);
      entry.awaited = characterOf(event) || "\b";
      type(entry, entry.awaited);
      soon(() => this.review());
    }
  }

  keyUp(event: KeyboardEvent): void {
    if (activates(event)) this.activatedAt = Date.now();
    this.review();
    if (this.entry) this.entry.awaited = undefined;
  }

  private press(event: KeyboardEvent, element: Element): void {
    const typedHere = this.entry?.editor === element ? this.entry.draft.action.target : undefined;
    this.begin();
    const onPage = element === document.body || element === document.documentElement;
    const press = draft({
      kind: "press",
      value: spell(event),
      target: onPage ? undefined : (typedHere ?? targetOf(element)),
    });
    if (event.key === "Tab") {
      press.open = true;
      this.tab = { id: press.id, appearances: this.watcher.appearances };
    }
    report(press);
  }

  beforeInput(event: InputEvent, element: Element): void {
    const editor = editorOf(element);
    if (!editor) return;
    this.enter = undefined;
    const entry = this.entryFor(editor);
    if (entry.awaited) return;
    type(entry, event.inputType === "insertText" && event.data ? event.data : undefined);
    soon(() => this.review());
  }

  input(element: Element): void {
    const editor = editorOf(element);
    if (element instanceof HTMLSelectElement) this.select(element);
    else if (isFileInput(element)) this.upload(element);
    else if (editor) {
      const entry = this.entryFor(editor);
      entry.awaited = undefined;
      entry.content = contentOf(editor);
      this.update(entry, true);
      soon(() => this.review());
    }
  }

  /** Looks at what the page made of the last key. */
  review(): void {
    const { entry, enter } = this;
    this.enter = undefined;
    if (enter) {
      // The page took it as a command, and may have emptied the field in answer.
      this.close();
      report(enter);
      this.watcher.outcomes.nextTurn();
      this.watcher.continueAction();
    } else if (entry?.editor.isConnected) {
      if (contentOf(entry.editor) === entry.content) return;
      entry.content = contentOf(entry.editor);
      entry.rewritten = isField(entry.editor);
      this.update(entry, false);
    }
  }

  /** Ends the typing in progress, because something else begins. */
  end(): void {
    this.review();
    this.close();
    this.choice = this.tab = undefined;
  }

  private begin(): void {
    this.end();
    this.pointer.last = undefined;
    this.watcher.beginAction();
  }

  /** The user has left a field. */
  blur(element: Element): void {
    if (this.entry?.editor === element) this.close();
  }

  private close(): void {
    if (this.entry?.draft.open) report({ ...this.entry.draft, open: false });
    this.entry = undefined;
  }

  private entryFor(editor: HTMLElement): Entry {
    if (this.entry?.editor === editor) return this.entry;
    this.close();
    this.watcher.beginAction();
    const target = targetOf(editor);
    const typing = draft({ kind: "input", target, secret: secretName(editor, target) });
    typing.replaces = this.approach(editor);
    this.pointer.last = this.choice = this.tab = undefined;
    const content = contentOf(editor);
    // A mask's template, such as (___) ___, is as good as empty.
    this.entry = { editor, draft: typing, content, keys: /[\p{L}\p{N}]/u.test(content) ? undefined : "" };
    return this.entry;
  }

  /** The click or Tab that did nothing but bring the focus to a field. */
  private approach(field: Element): number | undefined {
    const { appearances } = this.watcher;
    const press = this.pointer.last;
    if (press) return leadsTo(press, field) && press.appearances === appearances ? press.draft.id : undefined;
    return this.tab?.appearances === appearances ? this.tab.id : undefined;
  }

  private update(entry: Entry, byUser: boolean): void {
    const { action } = entry.draft;
    action.keystrokes = (entry.rewritten && !!entry.keys) || undefined;
    action.value = (action.keystrokes ? (entry.keys as string) : entry.content).slice(0, longestValue);
    if (entry.content.length > longestValue)
      send({ type: "note", text: "typed text was cut at 100,000 characters" });
    if (byUser || action.keystrokes) entry.draft.duration = Date.now() - entry.draft.time;
    // Half a password would be stored as a secret of its own.
    entry.draft.open = !!action.secret;
    if (!action.secret) this.watcher.outcomes.remember(entry.content);
    this.watcher.survey.accept(entry.editor);
    this.watcher.continueAction();
    report(entry.draft);
  }

  private select(select: HTMLSelectElement): void {
    if (this.choice?.select !== select) {
      const replaces = this.approach(select);
      this.begin();
      this.choice = { select, draft: { ...draft({ kind: "select", target: targetOf(select) }), replaces } };
    }
    const choice = this.choice.draft;
    choice.action.options = [...select.selectedOptions].map(({ label, value }) => ({ label, value }));
    choice.duration = Date.now() - choice.time;
    this.watcher.continueAction();
    report(choice);
  }

  /** The file dialog of an input has opened. The input may be hidden, or not in the document at all. */
  chooserOpened(input: HTMLInputElement): void {
    if (this.chooser?.input === input || (input.files?.[0] && input.files[0] === this.uploaded)) return;
    const press = this.pointer.last;
    this.chooser = { input, press };
    if (press) report({ ...press.draft, open: true });
    input.addEventListener("cancel", () => this.chooserCancelled(), { once: true });
    if (input.isConnected) return;
    input.addEventListener("input", () => this.upload(input), { once: true });
    if (input.files?.length) this.upload(input);
  }

  private chooserCancelled(): void {
    if (this.chooser?.press) send({ type: "drop", id: this.chooser.press.draft.id });
    this.chooser = undefined;
  }

  private upload(input: HTMLInputElement): void {
    const press = this.chooser?.input === input ? this.chooser.press : undefined;
    this.chooser = undefined;
    this.uploaded = input.files?.[0];
    this.begin();
    const files = [...(input.files ?? [])].map(({ name, type, size }) => ({ name, media_type: type, size }));
    const action: Action = { kind: "upload", files };
    if (press && !leadsTo(press, input))
      Object.assign(action, { target: press.draft.action.target, chooser: true });
    else if (input.isConnected) action.target = targetOf(input);
    else return;
    report({ ...draft(action), replaces: press?.draft.id });
  }
}

/** Adds to an entry's keys: a character, "\b" for Backspace, or nothing for an edit that keys cannot repeat. */
function type(entry: Entry, text: string | undefined): void {
  const { editor } = entry;
  if (
    isField(editor) &&
    editor.value &&
    editor.selectionStart === 0 &&
    editor.selectionEnd === editor.value.length
  ) {
    entry.keys = "";
  }
  if (text === undefined || entry.keys === undefined) entry.keys = undefined;
  else entry.keys = text === "\b" ? [...entry.keys].slice(0, -1).join("") : entry.keys + text;
}

function activates({ key }: KeyboardEvent): boolean {
  return key === "Enter" || key === " ";
}

function leadsTo({ element, draft }: Press, field: Element): boolean {
  if (draft.action.kind !== "click" || draft.action.button) return false;
  const label = closest(element, "label");
  return element === field || (label instanceof HTMLLabelElement && label.control === field);
}

/** Events from a closed shadow root seem to come from its host, which could not have the focus itself. */
function isInClosedRoot(element: Element): boolean {
  if (!(element instanceof HTMLElement) || element === document.body || element.isContentEditable)
    return false;
  const mayHost = element.localName.includes("-") || element.matches("div,span,section");
  return (
    mayHost &&
    !element.shadowRoot &&
    !element.hasAttribute("tabindex") &&
    element.scrollHeight <= element.clientHeight
  );
}

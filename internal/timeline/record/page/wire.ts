// What this script tells the recorder. The other side is message.go, and the fields are those of package timeline.

import type { Target } from "../../../element/inpage/src/model";

export interface Point {
  x: number;
  y: number;
}

export interface Action {
  kind: "click" | "hover" | "input" | "press" | "select" | "check" | "uncheck" | "upload" | "drag";
  target?: Target;
  value?: string;
  secret?: string;
  keystrokes?: boolean;
  options?: { label: string; value: string }[];
  button?: string;
  clicks?: number;
  modifiers?: string[];
  position?: Point;
  to?: Target;
  to_position?: Point;
  files?: { name: string; media_type: string; size: number }[];
  chooser?: boolean;
}

/**
 * An action as far as it is known. It is sent at once, since the page may leave or block at any moment,
 * and again under the same id as it turns out to be more: a press becomes a drag, a key becomes a word.
 */
export interface Draft {
  id: number;
  time: number;
  duration?: number;
  action: Action;
  /** It is not over, however long it takes. */
  open?: boolean;
  /** An earlier draft that was only the start of this one. */
  replaces?: number;
}

export interface Change {
  /** The same for each change of one element. */
  key: number;
  kind: "appeared" | "vanished" | "text" | "count" | "state" | "value";
  target: Target;
  text?: string;
  before?: string;
  count?: number;
  live?: boolean;
  restless?: boolean;
}

type Message =
  | ({ type: "action" } & Draft)
  | { type: "drop"; id: number }
  | { type: "changes"; time: number; title: string; changes: Change[] }
  | { type: "load"; time: number; title: string }
  | { type: "scripted"; time: number }
  | { type: "entered" }
  | { type: "closing" }
  | { type: "leaving" }
  | { type: "note"; text: string };

declare const testwrightSend: (json: string) => void;

export function send(message: Message): void {
  testwrightSend(JSON.stringify(message));
}

let lastId = 0;

export function draft(action: Action, time = Date.now()): Draft {
  return { id: ++lastId, time, action };
}

export function report(draft: Draft): void {
  send({ type: "action", ...draft });
}

/** A fault of ours must neither reach the page's console nor pass in silence. */
export function guarded(work: () => unknown): void {
  try {
    work();
  } catch (error) {
    send({ type: "note", text: `the recorder's script failed, and may have missed an action: ${error}` });
  }
}

export function after(delayMs: number, work: () => void): number {
  return setTimeout(() => guarded(work), delayMs);
}

const due: (() => void)[] = [];

/** Runs work once the page has handled the present event. */
export function soon(work: () => void): void {
  if (due.push(work) === 1) after(0, catchUp);
}

/** A busy browser delivers the next input before a timer that is due. */
export function catchUp(): void {
  for (const work of due.splice(0)) work();
}

// Clicks, and what a press of the button may turn out to be: a tick, a drag, or the start of an upload.

import { closest, contains, controls, isVisible, lineage } from "../../../element/inpage/src/dom";
import type { Target } from "../../../element/inpage/src/model";
import { targetOf } from "../../../element/inpage/src/target";
import { editorOf, isFileInput, isPicker, isToggle } from "./fields";
import type { Hovers } from "./hover";
import { modifiersOf } from "./keyboard";
import type { Watcher } from "./watcher";
import { after, type Draft, draft, type Point, report, send, soon } from "./wire";

/** A press that moves less than this is a click with an unsteady hand. */
const dragPx = 8;
const aimMs = 80;
const buttons = [undefined, "middle", "right"];
const surfaces = "canvas,html,body,[role=slider]";

export interface Press {
  draft: Draft;
  element: Element;
  start: Point;
  /** The place of the press within the element. */
  offset: Point;
  box: DOMRect;
  selection: string;
  /** The watcher's count of appearances at the time. */
  appearances: number;
  nativeDrag?: boolean;
}

export class Pointer {
  /** The latest press, until another action begins. */
  last?: Press;
  private previous?: Press;
  private isDown = false;
  private aim?: { element: Element; version: number; target: Target };
  private aimTimer = 0;

  constructor(
    private readonly watcher: Watcher,
    private readonly hovers: Hovers,
  ) {}

  /** Names the element that the pointer slows down on, so that a click on it has nothing left to wait for. */
  over(hit: Element): void {
    clearTimeout(this.aimTimer);
    this.aimTimer = after(aimMs, () => {
      const element = editorOf(hit) ?? operated(hit);
      if (this.isDown || !element.isConnected || !this.watcher.isSettled) return;
      this.aim = { element, version: this.watcher.version, target: targetOf(element) };
    });
  }

  down(event: MouseEvent, hit: Element): void {
    clearTimeout(this.aimTimer);
    this.previous = this.last;
    this.last = undefined;
    const element = editorOf(hit) ?? operated(hit);
    if (event.button > 2 || isOnScrollbar(event, hit) || element.matches(":disabled")) return;
    this.hovers.leadTo(element);
    // A select and a slider report their new value, however it was given.
    if (closest(element, "select,input[type=range]")) return;
    const { aim } = this;
    const aimed = aim?.element === element && aim.version === this.watcher.version ? aim.target : undefined;
    this.watcher.beginAction();
    const box = element.getBoundingClientRect();
    const offset = offsetIn(element, event);
    const modifiers = modifiersOf(event);
    const press = draft({
      kind: "click",
      target: aimed ?? targetOf(element),
      button: buttons[event.button],
      modifiers: modifiers.length > 0 ? modifiers : undefined,
      position: placeMatters(element, box) ? offset : undefined,
    });
    const start = { x: event.clientX, y: event.clientY };
    const { appearances } = this.watcher;
    this.last = { draft: press, element, start, offset, box, selection: String(getSelection()), appearances };
    // A context menu swallows the release.
    this.isDown = press.open = event.button === 0;
    report(press);
  }

  up(event: MouseEvent, hit: Element): void {
    const press = this.last;
    if (!press || !this.isDown) return;
    this.isDown = false;
    this.watcher.continueAction();
    const far = Math.hypot(event.clientX - press.start.x, event.clientY - press.start.y) >= dragPx;
    const editor = editorOf(press.element);
    if (far && !editor) {
      const selection = String(getSelection());
      if (this.isDrag(press, hit)) {
        if (selection && selection !== press.selection && !hasMoved(press)) this.drop();
        else this.dragTo(press, dropTarget(press, event), event);
        return;
      }
    }
    // A click in a field, or on its label, may be only the way to start typing or to choose a file.
    const control = press.element instanceof HTMLLabelElement ? press.element.control : press.element;
    press.draft.open = !!control && (!!editorOf(control) || isFileInput(control) || isPicker(control));
    report(press.draft);
  }

  private isDrag(press: Press, hit: Element): boolean {
    return hasMoved(press) || !contains(press.element, hit) || !press.element.matches(controls);
  }

  /** A touch became a scroll, or the browser took the press over as a drag of its own. */
  cancel(): void {
    if (this.isDown && !this.last?.nativeDrag) this.drop();
  }

  dragStart(): void {
    if (this.last) this.last.nativeDrag = true;
  }

  dropped(event: DragEvent, hit: Element): void {
    if (this.last?.nativeDrag) {
      this.isDown = false;
      this.watcher.continueAction();
      this.dragTo(this.last, hit, event);
    } else send({ type: "note", text: "a drop from outside the page or its frame was not recorded" });
  }

  /** Some pages reorder while the item is dragged, and let the drop itself fail. */
  dragEnd(event: DragEvent): void {
    const press = this.last;
    if (!press || !this.isDown) return;
    this.isDown = false;
    if (hasMoved(press)) this.dragTo(press, dropTarget(press, event), event);
    else this.drop();
  }

  /** byKey means that a key, which is already recorded, made this click. */
  click(event: MouseEvent, hit: Element, byKey: boolean): void {
    const element = operated(hit);
    if (isToggle(element)) this.toggle(element);
    else if (event.detail > 1) this.repeat(event.detail);
    else if (event.detail === 0 && !byKey && Date.now() - this.watcher.actedAt > 100) {
      // A screen reader or a voice control clicks with no pointer.
      this.watcher.beginAction();
      report(draft({ kind: "click", target: targetOf(element) }));
    }
  }

  private repeat(clicks: number): void {
    const { last, previous } = this;
    if (!last || previous?.draft.action.kind !== "click") return;
    if (previous.element !== last.element && previous.element.isConnected) return;
    last.draft = { ...previous.draft, id: last.draft.id, replaces: previous.draft.id, open: last.draft.open };
    last.draft.action = { ...previous.draft.action, clicks };
    report(last.draft);
  }

  /** The click has already changed the box, though the page may still undo that. */
  private toggle(box: HTMLInputElement): void {
    const press = this.last;
    const byLabel = press && closest(press.element, "label");
    const pressed =
      press && (press.element === box || (byLabel instanceof HTMLLabelElement && byLabel.control === box));
    this.watcher.survey.accept(box);
    // A box that a drawn one stands in for cannot be ticked by a test. Its label can be clicked.
    if (pressed && press.element !== box && !isReachable(box)) return;
    if (pressed && press.draft.action.modifiers) return;
    if (!pressed) this.watcher.beginAction();
    const { checked } = box;
    const target = pressed && press.element === box ? press.draft.action.target : targetOf(box);
    const tick = pressed ? press.draft : draft({ kind: "click" });
    tick.action = { kind: checked ? "check" : "uncheck", target };
    tick.open = false;
    report(tick);
    soon(() => {
      // A test's check() fails unless it finds the box changed afterwards.
      if (box.isConnected && box.checked === checked) return;
      report({ ...tick, action: { kind: "click", target } });
    });
  }

  private dragTo(press: Press, to: Element, event: MouseEvent): void {
    const { target } = press.draft.action;
    press.draft.action = {
      kind: "drag",
      target,
      position: press.offset,
      to: targetOf(to),
      to_position: offsetIn(to, event),
    };
    report({ ...press.draft, duration: Date.now() - press.draft.time, open: false });
    this.last = undefined;
  }

  private drop(): void {
    if (this.last) send({ type: "drop", id: this.last.draft.id });
    this.last = undefined;
    this.isDown = false;
  }
}

/** The control that a hit on one of its parts operates. */
function operated(hit: Element): Element {
  const control = closest(hit, `${controls},label`);
  // A tree's item or a card that is one link can hold much else, and the place hit then matters.
  if (control && control.getElementsByTagName("*").length <= 30) return control;
  const icon = hit instanceof SVGElement ? hit.ownerSVGElement : null;
  return icon && icon.getBoundingClientRect().width <= 64 ? icon : hit;
}

function offsetIn(element: Element, event: MouseEvent): Point {
  const box = element.getBoundingClientRect();
  return {
    x: Math.round(event.clientX - box.left - element.clientLeft),
    y: Math.round(event.clientY - box.top - element.clientTop),
  };
}

function atCentre(element: Element, box: DOMRect): Element | null {
  const root = element.getRootNode() as Document | ShadowRoot;
  return root.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
}

/** A test clicks in the middle. That will not do for a drawing, a backdrop, or a row with a button there. */
function placeMatters(element: Element, box: DOMRect): boolean {
  if (element.matches(surfaces)) return true;
  if (element.getClientRects().length > 1) return false;
  const centre = atCentre(element, box);
  if (!centre || centre === element || element.matches(`${controls},label`) || editorOf(element))
    return false;
  return (
    !contains(element, centre) ||
    box.width * box.height > (innerWidth * innerHeight) / 2 ||
    !!closest(centre, controls)
  );
}

function isReachable(box: Element): boolean {
  return isVisible(box) && atCentre(box, box.getBoundingClientRect()) === box;
}

function isOnScrollbar(event: MouseEvent, hit: Element): boolean {
  if (hit === document.documentElement)
    return event.clientX >= hit.clientWidth || event.clientY >= hit.clientHeight;
  const { x, y } = offsetIn(hit, event);
  if (hit.clientWidth === 0 || (x <= hit.clientWidth && y <= hit.clientHeight)) return false;
  return (
    (hit.scrollHeight > hit.clientHeight || hit.scrollWidth > hit.clientWidth) &&
    /auto|scroll/.test(getComputedStyle(hit).overflow)
  );
}

function hasMoved({ element, box }: Press): boolean {
  const now = element.getBoundingClientRect();
  return Math.hypot(now.x - box.x, now.y - box.y) >= dragPx;
}

/** What is under the pointer, looking through the thing that it carries. */
function dropTarget(press: Press, event: MouseEvent): Element {
  if (press.element.matches(surfaces) || !hasMoved(press)) {
    const top = document.elementFromPoint(event.clientX, event.clientY);
    if (top && contains(press.element, top)) return press.element;
  }
  const words = press.element.textContent?.trim();
  const isCarried = (element: Element) =>
    contains(press.element, element) ||
    lineage(element).some(
      (at) => !!words && at.textContent?.trim() === words && getComputedStyle(at).position !== "static",
    );
  return (
    document.elementsFromPoint(event.clientX, event.clientY).find((element) => !isCarried(element)) ??
    document.body
  );
}

import { Fingerprinter } from "./fingerprint";
import { locate } from "./locate";
import type { Target } from "./model";
import { View } from "./view";

export function targetOf(element: Element): Target {
  const view = new View();
  return { locators: locate(view, element), fingerprint: new Fingerprinter(view).of(element) };
}

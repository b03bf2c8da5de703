// The pins of the run that is going on: those that its case gives, and those that it has used.

import type { Pin, Value } from "../model";

const keyOf = (pin: Pin) => `${pin.kind} ${pin.name ?? pin.at?.name ?? ""}`;

export const pins = {
  given: [] as Pin[],
  used: new Map<string, Pin>(),
  wishes: [] as Pin[],
  /** Which of the many versions of all that is not pinned this run sees. */
  variant: 0,
  /** Whether the run drew on something that no test can pin. */
  chance: false,
  /** Whether a pin holds what the real world never would. */
  impossible: false,
  /** Makes a pin's value, with its terms in a trace. */
  build: (_value: Value): unknown => undefined,

  begin(given: Pin[], variant: number): void {
    Object.assign(pins, { given, variant, used: new Map(), wishes: [], chance: false, impossible: false });
  },
  find: (like: Pin) => pins.given.find((pin) => keyOf(pin) === keyOf(like)),
  /** Returns the case's own pin of this kind and name, or else this one, and notes that the run used it. */
  use(usual: Pin): Pin {
    const pin = pins.used.get(keyOf(usual)) ?? pins.find(usual) ?? usual;
    pins.used.set(keyOf(usual), pin);
    return pin;
  },
};

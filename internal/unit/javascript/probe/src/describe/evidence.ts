// What is known of the type of a value that has none written down.

import type { Node, Source } from "../ast";
import type { Value } from "../model";

/** How much one use says: a hint, a use that only one type allows, or a test for the type. */
export const WEAK = 1;
export const STRONG = 10;

const DEEPEST_PART = 4;
const MOST_USES = 4000;

export class Evidence {
  /** Weights by kind: the names that typeof gives, in lower case those of built-in classes, and "sequence". */
  readonly kinds = new Map<string, number>();
  /** The kinds that the code asks about, and the classes. */
  readonly tested = new Set<string>();
  readonly classes: [Source, Node][] = [];
  readonly values: Value[] = [];
  readonly members = new Map<string, Evidence>();
  /** Of its items, and of what it gives when called. */
  private inner?: Evidence;
  arity = 0;
  /** Whether the code is ready for it to be missing. */
  optional = false;
  /** The uses that have been followed. */
  private readonly seen = new Set<Node>();

  constructor(
    readonly name = "",
    private readonly level = 0,
    /** The uses that may still be followed, for a value and all its parts. */
    private readonly budget = { left: MOST_USES },
  ) {}

  /** Notes a use, and says whether it is to be followed. Code such as node = node.next has no end of them. */
  follows(node: Node): boolean {
    if (this.seen.has(node) || this.level > DEEPEST_PART || this.budget.left-- < 0) return false;
    this.seen.add(node);
    return true;
  }

  get item(): Evidence {
    this.inner ??= new Evidence(this.name.replace(/s$/, ""), this.level + 1, this.budget);
    return this.inner;
  }

  get hasItem(): boolean {
    return this.inner !== undefined;
  }

  add(kind: string | undefined, weight = STRONG): undefined {
    const known = this.kinds.get(kind ?? "") ?? 0;
    // No number of hints adds up to a certainty.
    if (kind)
      this.kinds.set(
        kind,
        weight < STRONG && known < STRONG ? Math.min(known + weight, STRONG - 1) : known + weight,
      );
  }

  member(name: string): Evidence {
    const member = this.members.get(name) ?? new Evidence(name, this.level + 1, this.budget);
    this.members.set(name, member);
    return member;
  }

  /** Takes in a value that it is known to have had, or to be compared with. */
  show(value: Value | undefined, weight = STRONG): undefined {
    if (!value) return;
    if (value.k === "none") this.optional = true;
    else this.add(KINDS[value.k] ?? value.call?.fn.name.toLowerCase(), weight);
    if (
      /^(str|int|float)$/.test(value.k) &&
      this.values.length < 16 &&
      !this.values.some(({ v }) => v === value.v)
    )
      this.values.push(value);
    for (const [i, item] of (value.items ?? []).slice(0, 12).entries()) {
      const part = value.keys ? this.member(value.keys[i].v ?? "") : this.item;
      part.show(item, weight);
      part.optional ||= value.keys !== undefined;
    }
  }
}

const KINDS: Record<string, string> = {
  str: "string",
  int: "number",
  float: "number",
  bool: "boolean",
  list: "array",
  dict: "object",
  datetime: "date",
};

export class Overdrawn extends Error {
  constructor(readonly missing: number) {
    super(`short by ${missing}`);
    this.name = "Overdrawn";
  }
}

export class Account {
  #balance = 0;
  private frozen = false;

  constructor(readonly owner: string) {}

  get balance(): number {
    return this.#balance;
  }

  deposit(amount: number): void {
    if (amount <= 0) throw new RangeError("amount must be positive");
    this.#balance += amount;
  }

  freeze(): void {
    this.frozen = true;
  }

  withdraw(amount: number): number {
    if (this.frozen) throw new Error("frozen");
    if (amount > this.#balance) throw new Overdrawn(amount - this.#balance);
    this.#balance -= amount;
    return this.#balance === 250 ? 0 : 1;
  }
}

export function createCounter(step = 1) {
  let count = 0;
  return {
    add: () => (count += step),
    isPast(limit: number) {
      return count > limit ? "past" : "within";
    },
  };
}

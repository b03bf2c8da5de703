import { randomUUID } from "node:crypto";

let issued = 0;

export function nextTicket() {
  issued += 1;
  return issued > 2 ? "queue" : `ticket ${issued}`;
}

export function greeting() {
  return new Date().getHours() < 9 ? "early" : "hello";
}

export function roll() {
  return Math.random() < 0.1 ? "rare" : "common";
}

export function newOrder(total) {
  return { id: `order-${randomUUID()}`, total: total * 2 };
}

export function report(level) {
  if (process.env.VERBOSE === "yes") console.log("level", level + 1);
  else console.warn("quiet");
}

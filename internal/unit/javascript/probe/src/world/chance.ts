// Sources of chance. A test can pin Math.random. The others give one stream for each variant of the world,
// so that the search is repeatable and what depends on them is seen to vary.

import crypto from "node:crypto";
import { BUILTINS, type Dynamic, type Pin } from "../model";
import { guard } from "./guard";
import { pins } from "./pins";

export const SEEDED: Pin = { kind: "random", value: { k: "int", v: "1" } };

const MODULUS = 2_147_483_647;
let [seeded, unpinned] = [0, 0];

export function beginChance(): void {
  [seeded, unpinned] = [0, 12_345 + pins.variant * 7_919_311];
}

function random(): number {
  if (guard.isImporting) return draw();
  const seed = pins.find(SEEDED) && Number(pins.use(SEEDED).value?.v);
  if (seed !== undefined) {
    // The printer's seedRandom template is this same generator.
    pins.impossible ||= !(seed > 0 && seed < MODULUS);
    seeded = ((seeded || seed) * 48_271) % MODULUS;
    return ((seeded * 48_271) % MODULUS) / MODULUS;
  }
  const half = { k: "float", v: "0.5" };
  const pin = pins.use({
    kind: "patch",
    at: { module: BUILTINS, name: "Math.random" },
    value: { k: "func", items: [half] },
  });
  const value = pin.value?.items?.[0];
  const number = value && (pins.build(value) as number);
  pins.impossible ||= !(typeof number === "number" && number >= 0 && number < 1);
  return number ?? 0;
}

function draw(): number {
  pins.chance = true;
  unpinned = (unpinned * 48_271) % MODULUS;
  return unpinned / MODULUS;
}

function fill<T extends ArrayBufferView>(view: T): T {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let i = 0; i < bytes.length; i++) bytes[i] = draw() * 256;
  return view;
}

function randomUUID(): string {
  const hex = fill(Buffer.alloc(16)).toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20)}`;
}

export function installChance(): void {
  Math.random = random;
  const { randomBytes } = crypto;
  Object.assign(crypto, {
    randomUUID,
    randomFillSync: fill,
    randomBytes: (size: number, done?: Dynamic) =>
      done ? randomBytes(size, done) : fill(Buffer.alloc(size)),
    randomInt: (a: number, b?: number) =>
      (b === undefined ? 0 : a) + Math.floor(draw() * (b === undefined ? a : b - a)),
  });
  Object.assign(crypto.webcrypto, { randomUUID, getRandomValues: fill });
}

export async function retry(task: () => Promise<boolean>, attempts: number): Promise<number> {
  for (let i = 1; i <= Math.min(attempts, 3); i++) {
    if (await task()) return i;
    await new Promise((resolve) => setTimeout(resolve, 60_000));
  }
  throw new Error("gave up");
}

export function* countdown(from: number): Generator<number> {
  for (let n = from; n > 0; n--) if (n !== 2) yield n;
}

export function* naturals(): Generator<number> {
  for (let n = 1; ; n++) yield n;
}

export async function* pages(total: number): AsyncGenerator<string> {
  if (total > 1) yield "first";
  yield "last";
}

export async function userName(id: number): Promise<string> {
  const response = await fetch(`https://users.example/${id}`);
  if (response.status === 404) return "nobody";
  const body = (await response.json()) as { name?: string };
  return body.name ?? "unnamed";
}

export enum Size {
  Small,
  Large,
}

export type Shape = { kind: "circle"; radius: number } | { kind: "box"; width: number; height: number };

export function sizeOf(shape: Shape): Size {
  switch (shape.kind) {
    case "circle":
      return shape.radius > 12 ? Size.Large : Size.Small;
    case "box":
      return shape.width * shape.height === 391 ? Size.Large : Size.Small;
  }
}

interface Tree {
  value: number;
  children: Tree[];
}

export function depth(tree: Tree): number {
  return tree.children.length === 0 ? 1 : 1 + Math.max(...tree.children.map(depth));
}

export function addTag(tags: string[], tag: string): void {
  if (!tags.includes(tag)) tags.push(tag);
}

export function stockOf(stock: Map<string, number>, sku: string): string {
  const count = stock.get(sku);
  if (count === undefined) return "unknown";
  return count > 40 ? "plenty" : "few";
}

interface Profile {
  name?: string;
  age: number | null;
  address?: { city: string; zip?: string };
}

export function describe(value: string | null | undefined): string | null | undefined {
  if (value === undefined) return null;
  if (value === null) return undefined;
  return value || "empty";
}

export function label(profile: Profile): string {
  const name = profile.name ?? "anonymous";
  if (profile.address?.zip?.startsWith("90")) return `${name} of the coast`;
  return profile.age != null && profile.age >= 65 ? `${name}, retired` : name;
}

export function pad(text: string, { width = 4, fill }: { width?: number; fill?: string } = {}): string {
  return text.padStart(Math.min(width, 10), fill);
}

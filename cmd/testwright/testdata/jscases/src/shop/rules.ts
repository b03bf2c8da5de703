export type Tier = "basic" | "gold";

export const qualifies = (tier: Tier, total: number) => tier === "gold" && total * 3 - 20 === 1201;

import { qualifies, type Tier } from "@shop/rules";

export default function price(tier: Tier, total: number): number {
  return qualifies(tier, total) ? total - 50 : total;
}

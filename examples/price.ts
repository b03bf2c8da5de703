export interface Order {
  cents: number;
  customer: "guest" | "member";
  coupon?: string;
}

/** What an order costs, in cents, after its discounts. */
export function price(order: Order): number {
  if (order.cents < 0) throw new RangeError("an order cannot be negative");
  const coupon = /^SAVE(\d\d)$/.exec(order.coupon ?? "");
  if (coupon) return Math.round(order.cents * (1 - Number(coupon[1]) / 100));
  return order.customer === "member" && order.cents >= 5000 ? order.cents - 500 : order.cents;
}

function Stack(limit) {
  this.items = [];
  this.limit = limit || 2;
}

Stack.prototype.push = function (item) {
  if (this.items.length >= this.limit) throw "full";
  this.items.push(item);
};

function discount(order, options) {
  options = options || {};
  var total = order.lines.reduce(function (sum, line) {
    return sum + line.price * line.count;
  }, 0);
  if (order.coupon === "SPRING" && total > 480) return total * 0.9;
  return options.round ? Math.round(total) : total;
}

module.exports = { Stack: Stack, discount: discount };

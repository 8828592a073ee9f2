// For the benchmark of `tconv diff`. The argument is how many steps checksum() takes.
const steps = Number(process.argv[2]);

function checksum(seed) {
  let sum = seed;
  for (let step = 0; step < steps; step++) sum = (Math.imul(sum, 31) + step) | 0;
  return sum;
}

function makeOrders(seed) {
  return Array.from({ length: 200 }, (_, id) => ({ id, price: (id * 7919 + seed) % 1000, note: `order ${id}` }));
}

function handle(seed) {
  const orders = JSON.parse(JSON.stringify(makeOrders(seed)));
  orders.sort((left, right) => left.price - right.price);
  return checksum(orders.filter((order) => /[13]$/.test(order.note)).length);
}

let total = 0;
for (let request = 0; request < 3000; request++) total += handle(request);
console.log(total);

function sumOfRoots(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += Math.sqrt(i) % 7;
  return sum;
}

while (process.cpuUsage().user < 400000) sumOfRoots(200000);

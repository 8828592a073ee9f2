// For the benchmark of `tconv diff`. The argument is how many steps checksum() takes.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"sort"
	"strconv"
)

type order struct {
	ID, Price int
	Note      string
}

//go:noinline
func checksum(sum, steps int) int {
	for step := 0; step < steps; step++ {
		sum = sum*sum + step
	}
	return sum
}

func handle(seed, steps int) int {
	var orders []order
	for id := 0; id < 200; id++ {
		orders = append(orders, order{id, (id*7919 + seed) % 1000, fmt.Sprint("order ", id)})
	}
	text, _ := json.Marshal(orders)
	if json.Unmarshal(text, &orders) != nil {
		os.Exit(1)
	}
	sort.Slice(orders, func(a, b int) bool { return orders[a].Price < orders[b].Price })
	return checksum(orders[0].ID, steps)
}

func main() {
	steps, _ := strconv.Atoi(os.Args[1])
	total := 0
	for request := 0; request < 2000; request++ {
		total += handle(request, steps)
	}
	fmt.Println(total)
}

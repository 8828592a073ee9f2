// Each function has one caller, so a leaf tells its whole stack.
package main

type Counter struct{ total int }

func square(n int) int { return n * n * n * n }

//go:noinline
//go:nosplit
func (c *Counter) Add(n int) { c.total += square(n) }

//go:noinline
func largest[T int | string](values []T) (most T) {
	for _, value := range values {
		if value > most {
			most = value
		}
	}
	return most
}

//go:noinline
//go:nosplit
func roomy(c *Counter, n int) {
	var room [70]int32
	room[n] = 2
	c.Add(int(room[3]))
}

func inlined(c *Counter) { roomy(c, 3) }

//go:noinline
//go:nosplit
func outer(c *Counter) { inlined(c) }

func main() {
	counter := new(Counter)
	outer(counter)
	println(largest([]int{counter.total}))
}

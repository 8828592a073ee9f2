package main

// static __attribute__((noinline)) int in_c(int n) { return 3 * n; }
import "C"

func main() { println(C.in_c(2)) }

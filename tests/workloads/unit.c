/* Something small for thousands of compilers to compile. */
int f(int n) {
  int s = 0;
  while (n--) s += n * n;
  return s;
}

#define N (1 + 2)
int f(void) { return puts("a" "b") + N; }

class A { static final int N = 1; int f(int a) { return a > N ? a : -a; } }

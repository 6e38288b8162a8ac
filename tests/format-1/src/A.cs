class A { int f(int a) => a * (a + 1); }

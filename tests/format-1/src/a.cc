struct A { int f(); };
int A::f() { return 1 << 2; }

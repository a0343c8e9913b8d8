int g(int), total;
void trailing(int n) { g(0); total++; if (n) g(1); else g(2); }
void cases(int n) { switch (n) { case 0: g(0); total++; case 1: g(1); break; default: g(2); } }
void macro(int n) { do { g(n); } while (0); ((void)0); }
void early(int n) { if (n) { g(n); return; } total++; }
void jumps(int n) { if (n) { g(n); goto out; } total++; out:; }
int kept(int n) { int r = g(n); return r; }
int tested(int n) { if (g(n)) return 1; return 0; }
int not_last(int *p) { g(0); return *p; }
void disabled(int n) { g(n); if (0) total++; }

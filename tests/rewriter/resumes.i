int g(int), total;
void loops(int n) { while (g(n)) total++; for (;;) if (n) g(n); }
void no_calls(int n) { again: while (n--) total++; goto again; }
void dangling(int n) { if (n) do g(n); while (n--); else total++; }
void labeled(int n) { if (n) inner: g(n); total++; unused: __attribute__((unused)) total++; }
void row(int n) { switch (n) { case 0: g(0); __attribute__((fallthrough)); again: case 1: total++; } }
int valued(int n) { total = ({ __label__ here; here: g(n); }); return total; }

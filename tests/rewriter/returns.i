typedef int number;
int g(int);
int plain(int n) { return n + 1; }
int called(int n) { if (n) return g(n); else return (number)(n); }
int unevaluated(int n) { return sizeof(g(n)) + __builtin_expect(n, 0); }
int indirect(int (*table[])(int)) { return table[0](1); }
void falls_off(int *p) { if (!p) return; *p = 0; }
int forced(int n) { __attribute__((musttail)) return g(n); }
int valued(int n) { int m = ({ if (!n) return 0; n; }); return g(m); }
int jumps_out(int n) { return ({ if (!n) goto fail; n; }); fail: return -1; }
old_style(a, number) char *number; { return a; }
int digraphs(void) <% return 0; %>

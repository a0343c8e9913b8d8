void bare(void) __attribute__((naked));
void bare(void) { __asm__("ret"); }
__attribute__((__no_instrument_function__)) int quiet(void) { return 0; }
[[gnu::always_inline]] static inline int forced(void) { return 0; }
inline int external(void) { return 0; }
static inline int local(void) { return 0; }
int naked(int always_inline) { return 0; }
int outer(int n) { int inner(void) { return n; } return inner(); }

/* The C front end: what it records, the dialects that it reads, and how it refuses. */
#include <string.h>

#include "common/each.h"
#include "syntax/c_syntax.h"

static struct c_syntax *parse(const char *text)
{
	g_autoptr(GError) error = NULL;
	struct c_syntax *syntax = c_syntax_parse(text, strlen(text), &error);

	g_assert_no_error(error);
	return syntax;
}

static void assert_refused(const char *text, const char *message)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(c_syntax_parse(text, strlen(text), &error));
	g_assert_cmpstr(error->message, ==, message);
}

static void assert_text(const struct c_syntax *syntax, struct c_range range, const char *expected)
{
	const struct c_token *first = &syntax->tokens.at[range.first];
	const struct c_token *last = &syntax->tokens.at[range.end - 1];
	g_autofree char *text = g_strndup(syntax->tokens.text + first->offset,
					  last->offset + last->size_bytes - first->offset);

	g_assert_cmpstr(text, ==, expected);
}

/* The declared names in order, with "()" after a function and "{}" after a definition. */
static char *outline(const struct c_syntax *syntax)
{
	GString *text = g_string_new(NULL);

	FOR_EACH_POINTER (struct c_declaration, item, syntax->items)
		for (const struct c_declarator *each = item->declarators; each; each = each->next)
			g_string_append_printf(text, "%s%s%s%s", text->len ? " " : "",
					       syntax->tokens.at[each->name].name->text,
					       each->is_function ? "()" : "", each->body ? "{}" : "");
	return g_string_free(text, FALSE);
}

static void test_dialects(void)
{
	static const char *const cases[][2] = {
		{"", ""},
		{"int *f(void), (*p)(void), (g)(void), a[2], (*h(int))(int);", "f() p g() a h()"},
		{"typedef int F(void); F f, *p; __typeof__(f) g; struct F s;", "F() f() p g() s"},
		{"x; *p, f(); static y; main(c, v) char **v; {}", "x p f() y main(){}"},
		{"int (*f(a))() int a; {}", "f(){}"},
		{"int asm, typeof, inline, *restrict; void f(void) { asm = inline; }",
		 "asm typeof inline restrict f(){}"},
		{"int typeof(int); int asm(int inline) { inline++; }", "typeof() asm(){}"},
		{"inline typeof(1) f(int *restrict p) { asm goto(\"\" :::: l); l:; } asm(\"\");", "f(){}"},
		{"typedef float _Float32; _Complex _Float32 z; __Int8x8_t v; __int128_t (*p);", "z v p"},
		{"_Atomic(int) a; _Atomic int b; _Alignas(8) char c; _Static_assert(1, \"\");;", "a b c"},
		{"[[a::b]] struct __attribute__((c)) s {} __attribute__((d)) *[[e]] x [[f]];", "x"},
		{"enum e : unsigned char { A } x; int y = A ? 1 : 2, z = 1 ?: 1'000;", "x y z"},
		{"int a<:1:> = <% '}' %>; char *s = \"\xff\\\"{\", *r = R\"x()\" }\n)x\";", "a s r"},
		{"int\n#pragma a\nf(\n#pragma b\n) /* } */ { // }\n}\n#pragma c\n", "f(){}"},
		{"int \\u00e9, $a;", "\xc3\xa9 $a"},
		{"void f(int n) { switch (n) { case 1 ... 2: case 1 ? 3 : 4: int m; default: } }", "f(){}"},
		{"int f(void) { return _Generic(1, int: 1, default: (struct { int a; }){2}.a); }", "f(){}"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(CSyntax) syntax = parse(cases[i][0]);
		g_autofree char *names = outline(syntax);

		g_assert_cmpstr(names, ==, cases[i][1]);
	}
}

static void test_typedef_names_follow_scopes(void)
{
	static const struct {
		const char *function; /* ends in `T * x;` */
		bool declares;
	} cases[] = {
		{"void f(void) {", true},
		{"void f(int T) {", false},
		{"void f(const T T) {", false},
		{"void f(struct T *(*T)(void)) {", false},
		{"void f(int (*p)(int T), struct T *q, T r) {", true},
		{"void g(int T) {} void f(void) {", true},
		{"void f(void) { T T;", false},
		{"void f(void) { { int T; } T:", true},
		{"void f(void) { struct { enum { A, T } e; } s;", false},
		{"void f(void) { struct { int T; } s;", true},
		{"void f(void) { for (int T;;) if (T) ;", true},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text =
			g_strconcat("typedef int T; int x;", cases[i].function, " T * x; }", NULL);
		g_autoptr(CSyntax) syntax = parse(text);
		const struct c_declaration *function = syntax->items->pdata[syntax->items->len - 1];

		g_assert_cmpint(function->declarators->body->last_child->kind, ==,
				cases[i].declares ? C_DECLARATION_STATEMENT : C_EXPRESSION_STATEMENT);
	}
}

static void test_records_ranges(void)
{
	g_autoptr(CSyntax) syntax =
		parse("__extension__ struct s { int m; } static a[] = {1, 2}, "
		      "*b __asm__(\"c\") __attribute__((used));\n"
		      "# 40 \"dir\\\\b.h\" 1\n\nextern inline int f(int n) { return n; }");
	const struct c_declaration *data = syntax->items->pdata[0];
	const struct c_declaration *function = syntax->items->pdata[1];
	const struct c_token *name = &syntax->tokens.at[function->declarators->name];

	assert_text(syntax, data->specifiers.range, "__extension__ struct s { int m; } static");
	g_assert_true(data->specifiers.defines_tag);
	g_assert_true(c_tokens_spell(&syntax->tokens, data->specifiers.static_at, "static"));
	g_assert_cmpuint(data->specifiers.extern_at, ==, C_NO_TOKEN);
	assert_text(syntax, data->declarators->range, "a[]");
	assert_text(syntax, data->declarators->initializer, "{1, 2}");
	assert_text(syntax, data->declarators->next->range, "*b __asm__(\"c\") __attribute__((used))");

	assert_text(syntax, function->range, "extern inline int f(int n) { return n; }");
	g_assert_cmpuint(function->specifiers.inline_at, ==, function->specifiers.extern_at + 1);
	assert_text(syntax, function->declarators->parameters, "(int n)");
	assert_text(syntax, function->declarators->body->range, "{ return n; }");
	g_assert_cmpstr(g_quark_to_string(name->file), ==, "dir\\b.h");
	g_assert_cmpuint(name->line, ==, 41);
}

static void test_errors_name_the_line(void)
{
	assert_refused("# 9 \"a.c\"\nint x\n", "a.c:10: unexpected end of file");
	assert_refused("void f(void) {\n\n", "<input>:1: unclosed bracket");
	assert_refused("int a[1);", "<input>:1: unmatched bracket");
	assert_refused("\nchar *s = \"a;\n", "<input>:2: unterminated literal");
	assert_refused("/* a", "<input>:1: unterminated comment");
	assert_refused("int @;", "<input>:1: stray character");
	assert_refused("int x {}", "<input>:1: unexpected '{'");
}

static char *repeat_in_function(const char *opening, const char *closing, unsigned count)
{
	GString *text = g_string_new("void f(int n) {");

	for (unsigned i = 0; i < count; i++)
		g_string_append(text, opening);
	g_string_append(text, "n");
	for (unsigned i = 0; i < count; i++)
		g_string_append(text, closing);
	g_string_append(text, ";}");
	return g_string_free(text, FALSE);
}

static void test_nesting_is_limited(void)
{
	g_autofree char *deep = repeat_in_function("if (n); else ", "", C_MAX_NESTING - 2);
	g_autofree char *too_deep = repeat_in_function("if (n); else ", "", C_MAX_NESTING);
	g_autofree char *brackets = repeat_in_function("(", ")", 10 * C_MAX_NESTING);
	g_autofree char *labels = repeat_in_function("case 1: ", "", 10 * C_MAX_NESTING);
	g_autoptr(CSyntax) nested = parse(deep);
	g_autoptr(CSyntax) flat = parse(labels);

	g_assert_cmpuint(nested->functions->len + flat->functions->len, ==, 2);
	assert_refused(too_deep, "<input>:1: nested more than 5000 levels deep");
	assert_refused(brackets, "<input>:1: nested more than 5000 levels deep");
}

static void test_size_is_limited(void)
{
	g_autofree char *text = g_malloc0(C_MAX_SIZE_BYTES + 1);
	g_autoptr(GError) error = NULL;

	g_stpcpy(text, "# 0 \"big.c\"\n");
	g_assert_null(c_syntax_parse(text, C_MAX_SIZE_BYTES + 1, &error));
	g_assert_cmpstr(error->message, ==, "big.c:1: larger than 256 MiB after preprocessing");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/c-syntax/dialects", test_dialects);
	g_test_add_func("/c-syntax/typedef-names-follow-scopes", test_typedef_names_follow_scopes);
	g_test_add_func("/c-syntax/records-ranges", test_records_ranges);
	g_test_add_func("/c-syntax/errors-name-the-line", test_errors_name_the_line);
	g_test_add_func("/c-syntax/nesting-is-limited", test_nesting_is_limited);
	g_test_add_func("/c-syntax/size-is-limited", test_size_is_limited);
	return g_test_run();
}

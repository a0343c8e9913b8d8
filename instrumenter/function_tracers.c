/* Copies preprocessed C from start to end, adding tracers on the lines where they belong.
 *
 *	void f(int n) { int __slicer_left = 0; ENTER { if (n) { TAIL __slicer_left = 1; g(); } } EXIT }
 *
 * The original body stays a block of its own, so whatever must open a block still does. A tracer always runs
 * before the calls on a way out, since one after them would keep them from being jumps. Where such a call is
 * not in a `return`, a flag turns the later tracers off, and the optimizer threads the jump past them. */
#include "instrumenter/function_tracers.h"

#include "common/each.h"
#include "common/site.h"
#include "instrumenter/function_catalog.h"
#include "instrumenter/function_tails.h"

#define DECLARATIONS                                                                                   \
	"extern volatile unsigned char __slicer_gates[] __attribute__((__visibility__(\"hidden\"))); " \
	"extern void slicer_hit(volatile unsigned char *) __attribute__((__visibility__(\"hidden\"))); "
#define FLAG "__slicer_left"

struct rewriter {
	const struct c_tokens *tokens;
	struct function_calls calls;
	struct function_catalog *catalog;
	GArray *functions;
	GString *output;
	size_t copied_bytes;
};

/* Where in a function the rewriter is. */
struct place {
	const struct function *function; /* NULL where no tracer may go; nested functions still get theirs */
	bool in_block;                   /* a statement can be added here without braces */
};

struct function {
	unsigned first_site;
	bool has_calls;
	GHashTable *tails;
};

static void copy_up_to(struct rewriter *rewriter, size_t offset)
{
	g_assert(offset >= rewriter->copied_bytes);
	g_string_append_len(rewriter->output, rewriter->tokens->text + rewriter->copied_bytes,
			    offset - rewriter->copied_bytes);
	rewriter->copied_bytes = offset;
}

static bool is_pragma(const struct c_token *token)
{
	return token->kind == C_PRAGMA || token->kind == C_PARALLEL_PRAGMA;
}

/* Moves past the pragmas that lead a range, since a pragma shares its line with nothing. */
static void move_before(struct rewriter *rewriter, struct c_range range)
{
	const struct c_token *token = &rewriter->tokens->at[range.first];

	while (is_pragma(token))
		token++;
	copy_up_to(rewriter, token->offset);
}

static void move_after(struct rewriter *rewriter, uint32_t index)
{
	const struct c_token *token = &rewriter->tokens->at[index];

	copy_up_to(rewriter, token->offset + token->size_bytes);
}

static void add(struct rewriter *rewriter, const char *text)
{
	g_string_append(rewriter->output, text);
}

static void close_brace(struct rewriter *rewriter, const struct c_statement *statement)
{
	move_after(rewriter, statement->range.end - 1);
	add(rewriter, " }");
}

static bool has_flag(const struct function *function)
{
	return g_hash_table_size(function->tails) > 0;
}

static void add_tracer(struct rewriter *rewriter, const struct function *function, enum site_kind kind)
{
	unsigned site = function->first_site + kind;

	g_string_append_printf(
		rewriter->output,
		"if (%s__builtin_expect(__slicer_gates[%u], 0)) slicer_hit(&__slicer_gates[%u]);",
		has_flag(function) && kind != SITE_ENTER ? "!" FLAG " && " : "", site, site);
}

/* OpenMP and OpenACC dictate the form of the statement after a pragma, and the variables that it may use. */
static bool is_parallel(const struct c_tokens *tokens, const struct c_statement *statement)
{
	for (const struct c_token *token = &tokens->at[statement->range.first]; is_pragma(token); token++)
		if (token->kind == C_PARALLEL_PRAGMA)
			return true;
	return false;
}

static void rewrite_statement(struct rewriter *rewriter, const struct c_statement *statement,
			      struct place place);

/* The tracer goes ahead of the body's pragmas, which may belong to an inner loop. */
static void rewrite_loop_body(struct rewriter *rewriter, const struct c_statement *body, struct place place)
{
	move_after(rewriter, body->range.first - 1);
	add(rewriter, " { ");
	add_tracer(rewriter, place.function, SITE_RESUME);
	place.in_block = true;
	rewrite_statement(rewriter, body, place);
	close_brace(rewriter, body);
}

static const struct c_statement *body_to_resume(const struct rewriter *rewriter,
						const struct c_statement *loop)
{
	if (!function_statement_repeats(rewriter->tokens, loop) ||
	    !function_calls_within(&rewriter->calls, loop->range))
		return NULL;
	return loop->kind == C_DO_STATEMENT ? loop->first_child : loop->last_child;
}

static bool is_label(const struct c_statement *statement)
{
	return statement && (statement->kind == C_LABEL_STATEMENT || statement->kind == C_CASE_STATEMENT);
}

static void rewrite_children(struct rewriter *rewriter, const struct c_statement *parent, struct place place)
{
	const struct c_statement *loop_body = place.function ? body_to_resume(rewriter, parent) : NULL;
	bool resumes = false;

	place.in_block = parent->kind == C_COMPOUND_STATEMENT || parent->kind == C_LABELED_STATEMENT;
	for (const struct c_statement *child = parent->first_child; child; child = child->next) {
		if (child == loop_body)
			rewrite_loop_body(rewriter, child, place);
		else
			rewrite_statement(rewriter, child, place);

		/* One tracer follows a row of labels, so `fallthrough` still leads straight to its case. */
		resumes |= child->kind == C_LABEL_STATEMENT && place.function && place.function->has_calls;
		if (resumes && !is_label(child->next)) {
			move_after(rewriter, child->range.end - 1);
			add(rewriter, " ");
			add_tracer(rewriter, place.function, SITE_RESUME);
			resumes = false;
		}
	}
}

static void rewrite_way_out(struct rewriter *rewriter, const struct c_statement *statement,
			    struct place place)
{
	bool calls = function_calls_within(&rewriter->calls, statement->head);

	move_before(rewriter, statement->range);
	if (!place.in_block)
		add(rewriter, "{ ");
	add_tracer(rewriter, place.function, calls ? SITE_TAIL : SITE_EXIT);
	add(rewriter, g_hash_table_contains(place.function->tails, statement) ? " " FLAG " = 1; " : " ");
	rewrite_children(rewriter, statement, (struct place){0});
	if (!place.in_block)
		close_brace(rewriter, statement);
}

static void rewrite_labeled(struct rewriter *rewriter, const struct c_statement *statement,
			    struct place place)
{
	move_before(rewriter, statement->range);
	add(rewriter, "{ ");
	rewrite_children(rewriter, statement, place);
	close_brace(rewriter, statement);
}

static void list_function(struct rewriter *rewriter, const struct c_declaration *definition)
{
	struct traced_function traced = {
		.symbol = g_strdup(function_catalog_symbol(rewriter->catalog, definition)),
		.callees = function_catalog_callees(rewriter->catalog, definition),
		.site_count = SITE_KINDS,
	};

	g_array_append_val(rewriter->functions, traced);
}

static void rewrite_function(struct rewriter *rewriter, const struct c_declaration *definition)
{
	const struct c_statement *body = definition->declarators->body;

	if (!function_catalog_is_traced(rewriter->catalog, definition)) {
		rewrite_children(rewriter, body, (struct place){0});
		return;
	}

	g_autoptr(GHashTable) tails = function_tails_find(&rewriter->calls, body);
	struct function function = {rewriter->functions->len * SITE_KINDS,
				    function_calls_within(&rewriter->calls, body->range), tails};

	list_function(rewriter, definition);
	copy_up_to(rewriter, rewriter->tokens->at[rewriter->tokens->at[body->range.end - 1].partner].offset);
	add(rewriter, has_flag(&function) ? "{ int " FLAG " = 0; " : "{ ");
	add_tracer(rewriter, &function, SITE_ENTER);
	add(rewriter, " ");
	rewrite_children(rewriter, body, (struct place){.function = &function});
	if (!body->last_child || body->last_child->kind != C_RETURN_STATEMENT) {
		move_after(rewriter, body->range.end - 1);
		add(rewriter, " ");
		add_tracer(rewriter, &function, SITE_EXIT);
	}
	close_brace(rewriter, body);
}

static void rewrite_statement(struct rewriter *rewriter, const struct c_statement *statement,
			      struct place place)
{
	bool returns = statement->kind == C_RETURN_STATEMENT;

	if (!returns && is_parallel(rewriter->tokens, statement))
		place.function = NULL;

	if (statement->kind == C_FUNCTION_STATEMENT)
		rewrite_function(rewriter, statement->function);
	else if (place.function && (returns || g_hash_table_contains(place.function->tails, statement)))
		rewrite_way_out(rewriter, statement, place);
	else if (place.function && statement->kind == C_LABELED_STATEMENT)
		rewrite_labeled(rewriter, statement, place);
	else
		rewrite_children(rewriter, statement, place);
}

/* They follow the opening line markers, from which the compiler takes the name of the file. Before a pragma
 * they need a line of their own, and a marker that takes it back. */
static void add_declarations(struct rewriter *rewriter)
{
	const struct c_token *first = &rewriter->tokens->at[0];

	copy_up_to(rewriter, first->offset);
	add(rewriter, DECLARATIONS);
	if (is_pragma(first))
		g_string_append_printf(rewriter->output, "\n# %u\n", first->line);
}

GString *function_tracers_insert(const char *text, size_t size_bytes, GHashTable *emitted, GArray *functions,
				 GError **error)
{
	g_autoptr(CSyntax) syntax = c_syntax_parse(text, size_bytes, error);

	if (!syntax)
		return NULL;

	struct rewriter rewriter = {
		.tokens = &syntax->tokens, .functions = functions, .output = g_string_sized_new(size_bytes)};

	function_calls_find(&rewriter.calls, rewriter.tokens);
	rewriter.catalog = function_catalog_new(syntax, &rewriter.calls, emitted);
	add_declarations(&rewriter);
	FOR_EACH_POINTER (struct c_declaration, item, syntax->items)
		if (item->declarators && item->declarators->body)
			rewrite_function(&rewriter, item);
	copy_up_to(&rewriter, size_bytes);
	function_catalog_free(rewriter.catalog);
	function_calls_clear(&rewriter.calls);
	return rewriter.output;
}

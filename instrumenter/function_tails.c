/* A tracer after a tail call would make it an ordinary call, and a program that counts on jumps would run out
 * of stack. One walk from the end of a function to its start carries a single fact: is this point "quiet",
 * so that only code which an optimizer might remove lies between it and the way out?
 *
 *	if (a)
 *		r = f();	a tail: all that follows is quiet
 *	else
 *		g(), r = 1;	also taken for one, which does no harm
 *	if (r) return r;
 *	return 0;
 */
#include "instrumenter/function_tails.h"

struct search {
	const struct function_calls *calls;
	const struct c_tokens *tokens;
	GHashTable *tails;
	GHashTable *quiet_labels; /* struct c_name; complete for the labels further down */
};

/* Whether the point after a statement is quiet, and those that `break` and `continue` lead to. */
struct exits {
	bool after;
	bool on_break;
	bool on_continue;
};

static bool is_zero(const struct c_tokens *tokens, struct c_range condition)
{
	while (tokens->at[condition.first].partner == condition.end - 1 &&
	       tokens->at[condition.first].kind == '(')
		condition = (struct c_range){condition.first + 1, condition.end - 1};
	return condition.first + 1 == condition.end && (c_tokens_spell(tokens, condition.first, "0") ||
							c_tokens_spell(tokens, condition.first, "false"));
}

bool function_statement_repeats(const struct c_tokens *tokens, const struct c_statement *statement)
{
	return (statement->kind == C_LOOP_STATEMENT || statement->kind == C_DO_STATEMENT) &&
	       !is_zero(tokens, statement->head);
}

static bool touches_memory(const struct c_token *token)
{
	switch (token->kind) {
	case C_IDENTIFIER:
		return token->meaning == C_MEANS_GLOBAL;
	case '*':
		/* It is part of a type in `(char *)` and `char *p`. */
		return token[1].kind != ')' && token[-1].kind != C_TYPE && token[-1].kind != C_TYPEDEF_NAME;
	case C_MEMBER:
		return token->size_bytes > 1; /* `->`, not `.` */
	default:
		return token->kind == '[' || token->kind == '{';
	}
}

/* Whether a range computes with nothing but constants and local variables. */
static bool is_inert(const struct search *search, struct c_range range)
{
	if (function_calls_within(search->calls, range))
		return false;
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct c_token *token = &search->tokens->at[i];

		/* Disabled assertions leave `(void)sizeof(condition)` behind. */
		if (token->kind == C_SIZEOF && token[1].kind == '(')
			i = token[1].partner;
		else if (touches_memory(token))
			return false;
	}
	return true;
}

static bool visit(struct search *search, const struct c_statement *statement, struct exits exits);

/* Visits the statement expressions among the children. Their ends lead back into an expression. */
static void visit_valued(struct search *search, const struct c_statement *statement)
{
	for (const struct c_statement *child = statement->last_child; child; child = child->previous)
		if (child->kind == C_VALUED_STATEMENT)
			visit(search, child->first_child, (struct exits){0});
}

/* Evaluates the statement's own expression, given whether all that can follow it is quiet. */
static bool visit_head(struct search *search, const struct c_statement *statement, bool quiet)
{
	if (quiet && function_calls_within(search->calls, statement->head))
		g_hash_table_add(search->tails, (void *)statement);
	else
		visit_valued(search, statement);
	return quiet && is_inert(search, statement->head);
}

static bool visit_if(struct search *search, const struct c_statement *statement, struct exits exits)
{
	const struct c_statement *branch = statement->last_child;
	bool quiet_if_false = exits.after;

	if (statement->kind == C_IF_ELSE_STATEMENT) {
		quiet_if_false = visit(search, branch, exits);
		branch = branch->previous;
	}
	bool quiet_if_true = visit(search, branch, exits) || is_zero(search->tokens, statement->head);

	return visit_head(search, statement, quiet_if_true && quiet_if_false);
}

static bool visit_loop(struct search *search, const struct c_statement *loop, struct exits exits)
{
	bool is_do = loop->kind == C_DO_STATEMENT;
	bool repeats = function_statement_repeats(search->tokens, loop);
	bool ends_quietly = exits.after && !repeats;
	bool quiet = visit(search, is_do ? loop->first_child : loop->last_child,
			   (struct exits){ends_quietly, exits.after, ends_quietly});

	visit_valued(search, loop);
	return is_do ? quiet : ends_quietly;
}

/* Returns whether the point before the statement is quiet. */
static bool visit(struct search *search, const struct c_statement *statement, struct exits exits)
{
	struct c_name *label = search->tokens->at[statement->head.first].name;

	switch (statement->kind) {
	case C_COMPOUND_STATEMENT:
	case C_LABELED_STATEMENT:
		for (const struct c_statement *child = statement->last_child; child; child = child->previous)
			exits.after = visit(search, child, exits);
		return exits.after;
	case C_EXPRESSION_STATEMENT:
	case C_DECLARATION_STATEMENT:
		return visit_head(search, statement, exits.after);
	case C_IF_STATEMENT:
	case C_IF_ELSE_STATEMENT:
		return visit_if(search, statement, exits);
	case C_SWITCH_STATEMENT:
		visit(search, statement->last_child,
		      (struct exits){exits.after, exits.after, exits.on_continue});
		return visit_head(search, statement, false);
	case C_LOOP_STATEMENT:
	case C_DO_STATEMENT:
		return visit_loop(search, statement, exits);
	case C_LABEL_STATEMENT:
		if (exits.after)
			g_hash_table_add(search->quiet_labels, label);
		return exits.after;
	case C_GOTO_STATEMENT:
		return g_hash_table_contains(search->quiet_labels, label);
	case C_BREAK_STATEMENT:
		return exits.on_break;
	case C_CONTINUE_STATEMENT:
		return exits.on_continue;
	case C_RETURN_STATEMENT:
		/* A statement expression may jump out, so that a second way out follows this one. */
		if (statement->first_child)
			g_hash_table_add(search->tails, (void *)statement);
		return is_inert(search, statement->head);
	case C_DIRECTIVE_STATEMENT:
		return false;
	default:
		return exits.after;
	}
}

GHashTable *function_tails_find(const struct function_calls *calls, const struct c_statement *body)
{
	g_autoptr(GHashTable) quiet_labels = g_hash_table_new(NULL, NULL);
	struct search search = {calls, calls->tokens, g_hash_table_new(NULL, NULL), quiet_labels};

	visit(&search, body, (struct exits){.after = true});
	return search.tails;
}

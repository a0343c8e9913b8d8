#include "splitter/source_split.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "splitter/source_plan.h"
#include "splitter/source_text.h"
#include "splitter/source_write.h"

/* One round finds the macros that hide an edit; the places asked for may then need a second. */
enum { EXPANSION_ROUNDS = 3 };

/* Consumes `first_text`, which may be NULL. */
static bool split_text(struct source_request *request, const struct source_facts *facts, GString *first_text)
{
	g_autoptr(GString) text = first_text;

	for (int round = 0; text && round < EXPANSION_ROUNDS; round++) {
		OWNED(source_view) view = source_view_new(text, request->source, &facts->syntax->tokens,
							  request->folder, &request->compiler);
		g_autoptr(GPtrArray) paths = view ? source_write(view, facts, request) : NULL;

		if (paths) {
			request->function_count = paths->len - 1;
			return request->accept(request->compiler.data, paths);
		}
		if (!view || view->is_lacking)
			return false;

		GString *expanded = source_view_expand(view);

		g_string_free(text, TRUE);
		text = expanded;
	}
	return false;
}

static void list_together(struct source_request *request, const struct source_facts *facts)
{
	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		if (symbol->definition && symbol->definition->kind == ITEM_FUNCTION &&
		    symbol->fate != FATE_LEFT && symbol->why_together)
			g_ptr_array_add(request->together,
					g_strconcat(symbol->name, ": ", symbol->why_together, NULL));
}

static bool split_parsed(struct source_request *request, const struct c_syntax *syntax)
{
	OWNED(source_facts) facts = source_facts_gather(syntax, &request->compiler);

	if (!facts)
		return false;
	source_plan_decide(facts);
	path_remove(request->folder);
	if (!split_text(request, facts, source_text_as_written(request->source, request->folder))) {
		request->is_preprocessed = true;
		path_remove(request->folder);
		if (!split_text(request, facts,
				source_text_preprocessed(&syntax->tokens, &request->compiler)))
			return false;
	}
	list_together(request, facts);
	return true;
}

bool source_split(struct source_request *request, GError **error)
{
	g_autoptr(CSyntax) syntax = c_syntax_parse(g_bytes_get_data(request->preprocessed, NULL),
						   g_bytes_get_size(request->preprocessed), error);

	request->together = g_ptr_array_new_with_free_func(g_free);
	if (syntax && split_parsed(request, syntax))
		return true;

	g_autofree char *path = g_build_filename(request->folder, SOURCE_DATA_NAME ".c", NULL);

	path_remove(request->folder);
	request->function_count = 0;

	g_autoptr(GString) whole = source_text_as_written(request->source, request->folder);

	if (whole)
		file_write(path, whole->str, whole->len);
	return false;
}

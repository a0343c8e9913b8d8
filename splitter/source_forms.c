#include "splitter/source_forms.h"

#include "common/each.h"

#include <inttypes.h>

struct edit {
	uint32_t start, end;
	char *text;
};

struct editor {
	struct source_view *view;
	const struct source_item *item;
	GArray *edits;
};

static void edit_clear(void *edit)
{
	g_free(((struct edit *)edit)->text);
}

static int compare_edits(const void *left, const void *right)
{
	const struct edit *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

static void insert(struct editor *editor, uint32_t before, const char *text)
{
	uint32_t offset = source_view_before(editor->view, before).offset;

	g_array_append_vals(editor->edits, &(struct edit){offset, offset, g_strdup(text)}, 1);
}

static void replace(struct editor *editor, uint32_t first, uint32_t last, const char *text)
{
	if (first == C_NO_TOKEN)
		return;

	struct edit edit = {source_view_before(editor->view, first).offset,
			    source_view_after(editor->view, last).offset, g_strdup(text)};
	const char *source = editor->view->text->str;

	if (!*text && source[edit.end] == ' ')
		edit.end++;
	else if (!*text && edit.start && source[edit.start - 1] == ' ' && source[edit.end] == ';')
		edit.start--;
	g_array_append_val(editor->edits, edit);
}

static void edit_specifiers(struct editor *editor, enum form form)
{
	const struct source_item *item = editor->item;
	const struct c_specifiers *specifiers = &item->syntax->specifiers;
	const struct source_symbol *symbol = source_item_symbol(item);
	bool is_shared = symbol->fate == FATE_SHARED;
	static const char *const for_static[] = {HIDDEN_MACRO " extern", "", HIDDEN_MACRO};

	if (is_shared || (form == FORM_DECLARATION && !symbol->is_function))
		replace(editor, specifiers->static_at, specifiers->static_at, for_static[form]);
	if (is_shared)
		replace(editor, specifiers->inline_at, specifiers->inline_at, "");
	if (form == FORM_DECLARATION && item->kind == ITEM_DATA && specifiers->static_at == C_NO_TOKEN &&
	    specifiers->extern_at == C_NO_TOKEN)
		insert(editor, c_tokens_skip_asides(editor->view->tokens, item->range.first), "extern ");
}

/* An old-style definition lists names where a declaration may have only types. */
static bool is_old_style(const struct c_tokens *tokens, const struct c_declarator *declarator)
{
	const struct c_token *first = &tokens->at[declarator->parameters.first + 1];

	return first->kind == C_IDENTIFIER && first->meaning != C_MEANS_TYPE &&
	       first->meaning != C_MEANS_FUNCTION_TYPE && (first[1].kind == ',' || first[1].kind == ')');
}

static void drop_definitions(struct editor *editor)
{
	const struct source_item *item = editor->item;
	const struct c_tokens *tokens = editor->view->tokens;
	guint index = 0;

	if (item->alias_at != C_NO_TOKEN)
		replace(editor, item->alias_at, tokens->at[item->alias_at + 1].partner, "");
	for (const struct c_declarator *declarator = item->syntax->declarators; declarator;
	     declarator = declarator->next) {
		const struct source_symbol *symbol = item->symbols->pdata[index++];
		uint32_t bound = source_find_empty_bound(tokens, declarator);
		g_autofree char *length = g_strdup_printf("%" PRIu64, symbol->length);

		if (bound != C_NO_TOKEN)
			insert(editor, bound, length);
		if (declarator->initializer.first < declarator->initializer.end)
			replace(editor, declarator->initializer.first - 1, declarator->initializer.end - 1,
				"");
		if (declarator->body && is_old_style(tokens, declarator))
			replace(editor, declarator->parameters.first + 1, declarator->parameters.end - 2, "");
	}
}

void source_append_form(GString *text, struct source_view *view, const struct source_item *item,
			enum form form)
{
	g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(struct edit));
	struct editor editor = {view, item, edits};
	bool is_prototype = form == FORM_DECLARATION && item->kind == ITEM_FUNCTION;
	uint32_t copied = source_view_before(view, item->range.first).offset;
	uint32_t end =
		source_view_after(view,
				  (is_prototype ? item->syntax->declarators->range.end : item->range.end) - 1)
			.offset;

	g_array_set_clear_func(edits, edit_clear);
	if (item->symbols->len)
		edit_specifiers(&editor, form);
	if (form == FORM_DECLARATION)
		drop_definitions(&editor);
	/* Then some of the offsets are wrong, and the text will be thrown away. */
	if (view->needs_expansion || view->is_lacking)
		return;
	g_array_sort(edits, compare_edits);
	FOR_EACH (struct edit, edit, edits) {
		g_string_append_len(text, view->text->str + copied, MAX(edit->start, copied) - copied);
		g_string_append(text, edit->text);
		copied = edit->end;
	}
	g_string_append_len(text, view->text->str + copied, MAX(end, copied) - copied);
	if (is_prototype)
		g_string_append_c(text, ';');
}

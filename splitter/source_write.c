#include "splitter/source_write.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/unit.h"
#include "splitter/source_forms.h"
#include "splitter/source_split.h"
#include "splitter/source_text.h"

enum { LONGEST_NAME_BYTES = 200 };

/* Text whose macros are written out draws these, where the compiler would have kept quiet for a macro. */
static const char *const expansion_warnings[] = {
	"pragmas",
	"unknown-warning-option",
	"all",
	"extra",
	"pedantic",
	"implicit-fallthrough",
	"tautological-compare",
	"parentheses-equality",
	"self-assign",
	"unused-value",
	"address",
	"type-limits",
	"sign-compare",
	"cast-qual",
	"misleading-indentation",
	"long-long",
	"overlength-strings",
	"shadow",
	"conversion",
};

struct function_file {
	const char *name;
	GString *text;
};

struct branch {
	bool is_guarded;
	uint32_t part; /* of the latest guard in any branch of this conditional; or 0 */
};

struct writer {
	struct source_view *view;
	const struct source_facts *facts;
	GString *header, *data;
	GArray *functions;      /* struct function_file; the first is part 1 */
	struct source_place at; /* the header has taken the text up to here */
	GArray *branches;       /* struct branch: the file itself, then each open conditional */
	uint32_t last_change; /* the offset of the last directive that could change an earlier item's meaning
			       */
	GHashTable *last_defines; /* the offset of each macro's last definition */
	bool has_guards, has_data_parts;
};

static const struct c_lexeme *lexeme_at(const struct writer *writer, uint32_t index)
{
	return &g_array_index(writer->view->lexemes, struct c_lexeme, index);
}

static void end_line(GString *text)
{
	if (text->len && text->str[text->len - 1] != '\n')
		g_string_append_c(text, '\n');
}

G_GNUC_PRINTF(2, 3) static void append_directive(GString *text, const char *format, ...)
{
	va_list arguments;

	end_line(text);
	va_start(arguments, format);
	g_string_append_vprintf(text, format, arguments);
	va_end(arguments);
	g_string_append_c(text, '\n');
}

static bool is_conditional(const struct c_lexeme *lexeme)
{
	return lexeme->kind == C_RAW_IF || lexeme->kind == C_RAW_ELSE || lexeme->kind == C_RAW_ENDIF;
}

static bool changes_state(const struct c_lexeme *lexeme)
{
	return c_lexeme_is_directive(lexeme) && !is_conditional(lexeme) && lexeme->kind != C_RAW_LINE;
}

static struct branch *innermost(const struct writer *writer)
{
	return &g_array_index(writer->branches, struct branch, writer->branches->len - 1);
}

static void close_guard(struct writer *writer)
{
	if (innermost(writer)->is_guarded)
		append_directive(writer->header, "#endif");
	innermost(writer)->is_guarded = false;
}

/* A guard for a later part hides all that one for an earlier part did, so it takes that one's place. */
static void open_guard(struct writer *writer, uint32_t part)
{
	close_guard(writer);
	append_directive(writer->header, "#if SLICER_UPTO > %u", part);
	*innermost(writer) = (struct branch){true, part};
	writer->has_guards = true;
}

static void begin_data_part(struct writer *writer)
{
	append_directive(writer->header, "#ifdef SLICER_DATA");
	writer->has_data_parts = true;
}

/* Copies text to the header. Lines that the header has gained or lost are made up for by #line. */
static void keep_text(struct writer *writer, uint32_t end, bool *is_in_step)
{
	const char *text = writer->view->text->str;

	for (; writer->at.offset < end; writer->at.offset++) {
		char byte = text[writer->at.offset];

		if (!*is_in_step && !g_ascii_isspace(byte)) {
			source_append_line(writer->header, writer->at.line,
					   g_quark_to_string(writer->at.file));
			*is_in_step = true;
		}
		if (*is_in_step)
			g_string_append_c(writer->header, byte);
		writer->at.line += byte == '\n';
	}
}

/* Guards must nest within the file's own conditionals, so one is closed at the end of its branch and
 * opened again behind the conditional. */
static void keep_conditional(struct writer *writer, const struct c_lexeme *lexeme, bool *is_in_step)
{
	bool ends_branch = lexeme->kind != C_RAW_IF && writer->branches->len > 1;
	uint32_t part = ends_branch ? innermost(writer)->part : 0;

	if (part) {
		close_guard(writer);
		*is_in_step = false;
	}
	keep_text(writer, lexeme->end, is_in_step);
	if (lexeme->kind == C_RAW_IF) {
		g_array_set_size(writer->branches, writer->branches->len + 1);
	} else if (lexeme->kind == C_RAW_ENDIF && ends_branch) {
		g_array_set_size(writer->branches, writer->branches->len - 1);
		if (part)
			open_guard(writer, part);
		*is_in_step &= !part;
	}
}

static void keep_up_to(struct writer *writer, struct source_place end)
{
	bool is_in_step = false;

	for (uint32_t i = writer->at.lexeme; i < end.lexeme; i++) {
		const struct c_lexeme *lexeme = lexeme_at(writer, i);

		if (is_conditional(lexeme)) {
			keep_text(writer, lexeme->start, &is_in_step);
			keep_conditional(writer, lexeme, &is_in_step);
		} else if (lexeme->kind == C_RAW_PRAGMA &&
			   source_is_weak_alias(writer->view->text->str + lexeme->start,
						lexeme->end - lexeme->start)) {
			keep_text(writer, lexeme->start, &is_in_step);
			begin_data_part(writer);
			keep_text(writer, lexeme->end, &is_in_step);
			append_directive(writer->header, "#endif");
			is_in_step = false;
		}
	}
	keep_text(writer, end.offset, &is_in_step);
}

/* An item's text, with the comments that lead up to it. */
struct span {
	struct source_place comment, start, end;
	bool has_directives, has_changes, is_balanced;
};

static struct span find_span(struct writer *writer, const struct source_item *item)
{
	struct span span = {.start = source_view_before(writer->view, item->range.first),
			    .end = source_view_after(writer->view, item->range.end - 1),
			    .is_balanced = true};
	int depth = 0;

	for (span.comment = span.start; span.comment.lexeme > writer->at.lexeme; span.comment.lexeme--) {
		const struct c_lexeme *comment = lexeme_at(writer, span.comment.lexeme - 1);

		if (comment->kind != C_RAW_COMMENT || !comment->starts_line)
			break;
		span.comment.line -= comment[1].line - comment->line;
		span.comment.offset = comment->start;
	}
	for (uint32_t i = span.start.lexeme; i < span.end.lexeme; i++) {
		const struct c_lexeme *lexeme = lexeme_at(writer, i);

		span.has_directives |= c_lexeme_is_directive(lexeme) && lexeme->kind != C_RAW_LINE;
		span.has_changes |= changes_state(lexeme);
		span.is_balanced &= depth > 0 || (lexeme->kind != C_RAW_ELSE && lexeme->kind != C_RAW_ENDIF);
		depth += (lexeme->kind == C_RAW_IF) - (lexeme->kind == C_RAW_ENDIF);
	}
	span.is_balanced &= depth == 0;
	return span;
}

static void append_definition(struct writer *writer, GString *text, const struct source_item *item,
			      const struct span *span, enum form form)
{
	source_append_line(text, span->comment.line, g_quark_to_string(span->comment.file));
	g_string_append_len(text, writer->view->text->str + span->comment.offset,
			    span->start.offset - span->comment.offset);
	source_append_form(text, writer->view, item, form);
	g_string_append_c(text, '\n');
}

static void append_declaration(struct writer *writer, const struct source_item *item, const struct span *span)
{
	GString *header = writer->header;

	if (item->kind == ITEM_ASM)
		return;
	/* A type's size may depend on __LINE__. */
	if (item->kind != ITEM_FUNCTION)
		source_append_line(header, span->start.line, g_quark_to_string(span->start.file));
	end_line(header);
	source_append_form(header, writer->view, item, FORM_DECLARATION);
}

/* A macro that is defined inside a function outlasts it. */
static void append_inner_macros(struct writer *writer, const struct span *span)
{
	for (uint32_t i = span->start.lexeme; span->has_changes && i < span->end.lexeme; i++) {
		const struct c_lexeme *lexeme = lexeme_at(writer, i);

		if (is_conditional(lexeme) || lexeme->kind == C_RAW_DEFINE || lexeme->kind == C_RAW_UNDEF)
			append_directive(writer->header, "%.*s", (int)(lexeme->end - lexeme->start),
					 writer->view->text->str + lexeme->start);
	}
}

/* Whether a directive changes anything between this function's start and the next one that moves. */
static bool needs_guard(const struct writer *writer, const struct span *span, uint32_t next_lexeme)
{
	for (uint32_t i = span->start.lexeme; i < next_lexeme; i++)
		if (changes_state(lexeme_at(writer, i)))
			return true;
	return false;
}

static void move_function(struct writer *writer, const struct source_item *item, const struct span *span,
			  uint32_t next_lexeme)
{
	struct function_file file = {source_item_symbol(item)->name, g_string_new(NULL)};

	append_definition(writer, file.text, item, span, FORM_DEFINITION);
	g_array_append_val(writer->functions, file);
	append_declaration(writer, item, span);
	if (needs_guard(writer, span, next_lexeme))
		open_guard(writer, writer->functions->len);
	append_inner_macros(writer, span);
}

/* Whether a definition means the same at the end of the file as where it stands. */
static bool can_move_data(const struct writer *writer, const struct source_item *item,
			  const struct span *span)
{
	const struct c_tokens *tokens = writer->view->tokens;

	if (item->syntax->specifiers.defines_tag || item->has_section || item->alias_at != C_NO_TOKEN ||
	    span->has_directives || source_item_symbol(item)->fate == FATE_PINNED ||
	    writer->last_change > span->start.offset)
		return false;
	for (uint32_t i = item->range.first; i < item->range.end; i++)
		if (tokens->at[i].name &&
		    GPOINTER_TO_UINT(g_hash_table_lookup(writer->last_defines, tokens->at[i].name->text)) >
			    span->start.offset)
			return false;
	return true;
}

/* The definition stays where it is, and only the data's file sees it. */
static void keep_for_data_file(struct writer *writer, const struct source_item *item, const struct span *span)
{
	bool is_function = item->kind == ITEM_FUNCTION;

	if (is_function)
		append_declaration(writer, item, span);
	begin_data_part(writer);
	append_definition(writer, writer->header, item, span,
			  is_function ? FORM_DEFINITION : FORM_SOLE_DEFINITION);
	append_directive(writer->header, "#else");
	if (!is_function)
		append_declaration(writer, item, span);
	append_inner_macros(writer, span);
	append_directive(writer->header, "#endif");
}

static bool is_moving_function(const struct source_item *item)
{
	return item->kind == ITEM_FUNCTION && source_item_symbol(item)->fate == FATE_SHARED &&
	       source_item_symbol(item)->definition == item && !source_item_symbol(item)->why_together;
}

static bool changes(const struct writer *writer, const struct source_item *item)
{
	const struct c_specifiers *specifiers = &item->syntax->specifiers;
	bool is_ours = source_view_has(writer->view, item->range.first);

	if (!item->symbols->len)
		return item->kind == ITEM_ASM;
	if (item->kind == ITEM_DECLARATION)
		return source_item_symbol(item)->fate == FATE_SHARED &&
		       (specifiers->static_at != C_NO_TOKEN ||
			(specifiers->inline_at != C_NO_TOKEN && is_ours));
	/* gcc lets a header's inline definition be followed by the real one. */
	if (item->kind == ITEM_FUNCTION && source_item_symbol(item)->definition != item)
		return false;
	FOR_EACH_POINTER (struct source_symbol, symbol, item->symbols)
		if (symbol->fate != FATE_LEFT)
			return true;
	return false;
}

static uint32_t find_next_function(struct writer *writer, guint index)
{
	const GPtrArray *items = writer->facts->items;

	while (++index < items->len)
		if (is_moving_function(items->pdata[index]))
			return source_view_before(writer->view,
						  ((struct source_item *)items->pdata[index])->range.first)
				.lexeme;
	return writer->view->lexemes->len;
}

static void write_item(struct writer *writer, guint index)
{
	const struct source_item *item = writer->facts->items->pdata[index];
	struct span span = find_span(writer, item);

	writer->view->is_lacking |= !span.is_balanced;
	if (writer->view->is_lacking)
		return;
	keep_up_to(writer, item->kind == ITEM_DECLARATION ? span.start : span.comment);
	if (item->kind == ITEM_DECLARATION) {
		append_declaration(writer, item, &span);
	} else if (is_moving_function(item)) {
		move_function(writer, item, &span, find_next_function(writer, index));
	} else if (item->kind == ITEM_DATA && can_move_data(writer, item, &span)) {
		append_declaration(writer, item, &span);
		append_definition(writer, writer->data, item, &span, FORM_DEFINITION);
	} else {
		keep_for_data_file(writer, item, &span);
	}
	writer->at = span.end;
}

static void survey_directives(struct writer *writer)
{
	FOR_EACH (struct c_lexeme, lexeme, writer->view->lexemes) {
		const char *text = writer->view->text->str + lexeme->start;

		if (lexeme->kind == C_RAW_DEFINE) {
			const char *name = strchr(text, 'd') + strlen("define");

			name += strspn(name, " \t");
			g_hash_table_insert(writer->last_defines, g_strndup(name, strcspn(name, " \t(\r\n")),
					    GUINT_TO_POINTER(lexeme->start));
		} else if (changes_state(lexeme)) {
			writer->last_change = lexeme->start;
		}
	}
}

static GString *write_preamble(const struct source_facts *facts, const struct source_request *request)
{
	/* The original has had its warnings, and these declarations would only draw new ones. */
	GString *text =
		g_string_new("#pragma GCC system_header\n"
			     "#ifndef SLICER_UPTO\n#define SLICER_UPTO 2147483647\n#endif\n"
			     "#define " HIDDEN_MACRO " __attribute__((__visibility__(\"hidden\")))\n");
	uint32_t suffix = (uint32_t)hash_text(0, request->object);

	/* The pragma changes a symbol and leaves its name in C, and so __func__, alone. */
	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		if (symbol->is_static && symbol->fate == FATE_SHARED)
			append_directive(text, "%s %s %s" SHARED_STATIC_MARK "%08x",
					 symbol->is_builtin ? "#define" : "#pragma redefine_extname",
					 symbol->name, symbol->name, suffix);
	for (size_t i = 0; request->is_preprocessed && i < G_N_ELEMENTS(expansion_warnings); i++)
		append_directive(text, "#pragma GCC diagnostic ignored \"-W%s\"", expansion_warnings[i]);
	return text;
}

static char *write_c_file(const char *folder, const char *name, const char *setting, const GString *body)
{
	g_autofree char *file = strlen(name) <= LONGEST_NAME_BYTES
					? g_strconcat(name, ".c", NULL)
					: g_strdup_printf("%.*s-%08x.c", LONGEST_NAME_BYTES, name,
							  (uint32_t)hash_text(0, name));
	char *path = g_build_filename(folder, file, NULL);
	g_autoptr(GString) text = g_string_new(setting);

	g_string_append(text, "#include \"" SHARED_HEADER "\"\n\n");
	g_string_append_len(text, body->str, (gssize)body->len);
	file_write(path, text->str, text->len);
	return path;
}

static GPtrArray *write_files(const struct writer *writer, const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *header = g_build_filename(folder, SHARED_HEADER, NULL);

	file_write(header, writer->header->str, writer->header->len);
	g_ptr_array_add(paths,
			write_c_file(folder, SOURCE_DATA_NAME,
				     writer->has_data_parts ? "#define SLICER_DATA\n" : "", writer->data));
	FOR_EACH (struct function_file, file, writer->functions) {
		g_autofree char *setting = g_strdup_printf("#define SLICER_UPTO %u\n", paths->len);

		g_ptr_array_add(paths, write_c_file(folder, file->name, writer->has_guards ? setting : "",
						    file->text));
	}
	return paths;
}

static void function_file_clear(void *file)
{
	g_string_free(((struct function_file *)file)->text, TRUE);
}

GPtrArray *source_write(struct source_view *view, const struct source_facts *facts,
			const struct source_request *request)
{
	g_autoptr(GString) header = write_preamble(facts, request);
	g_autoptr(GString) data = g_string_new(NULL);
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(struct function_file));
	g_autoptr(GArray) branches = g_array_new(FALSE, TRUE, sizeof(struct branch));
	g_autoptr(GHashTable) last_defines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct writer writer = {.view = view,
				.facts = facts,
				.header = header,
				.data = data,
				.functions = functions,
				.at = {.line = 1, .file = g_quark_from_string(request->source)},
				.branches = g_array_set_size(branches, 1),
				.last_defines = last_defines};

	g_array_set_clear_func(functions, function_file_clear);
	survey_directives(&writer);
	for (guint i = 0; i < facts->items->len && !view->is_lacking; i++)
		if (changes(&writer, facts->items->pdata[i]))
			write_item(&writer, i);
	if (view->is_lacking || view->needs_expansion)
		return NULL;
	keep_up_to(&writer,
		   (struct source_place){.offset = (uint32_t)view->text->len, .lexeme = view->lexemes->len});
	close_guard(&writer);
	end_line(header);
	return write_files(&writer, request->folder);
}

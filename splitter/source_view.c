#include "splitter/source_view.h"

#include "common/each.h"
#include "common/files.h"

#include <string.h>

#define MARKER "__slicer_chunk_"
#define NO_CHUNK UINT32_MAX

/* These macros would have other values in a split file. Undefined, any use of them shows as a difference. */
static const char PREPROCESS[] =
	"-E -w -g0 -U__COUNTER__ -U__BASE_FILE__ -U__INCLUDE_LEVEL__ -U__TIMESTAMP__ -U__TIME__";

struct chunk {
	struct c_range lexemes; /* empty for a chunk that stands for directives */
	struct c_range tokens;
	int64_t line_shift; /* from the text's own line numbers to those that #line gives */
	GQuark file;
	bool is_to_expand;
};

static const struct c_lexeme *lexeme_at(const struct source_view *view, uint32_t index)
{
	return &g_array_index(view->lexemes, struct c_lexeme, index);
}

static struct chunk *chunk_at(const struct source_view *view, uint32_t index)
{
	return &g_array_index(view->chunks, struct chunk, index);
}

void source_append_line(GString *text, uint32_t line, const char *file)
{
	g_autofree char *escaped = g_strescape(file, NULL);

	if (text->len && text->str[text->len - 1] != '\n')
		g_string_append_c(text, '\n');
	g_string_append_printf(text, "#line %u \"%s\"\n", line, escaped);
}

struct marking {
	struct source_view *view;
	GString *marked;
	uint32_t copied_bytes;
	bool is_open; /* the last chunk holds tokens */
};

static void begin_chunk(struct marking *work, uint32_t offset, uint32_t lexeme, bool is_open)
{
	GArray *chunks = work->view->chunks;

	g_string_append_len(work->marked, work->view->text->str + work->copied_bytes,
			    offset - work->copied_bytes);
	g_string_append_printf(work->marked, " " MARKER "%u ", chunks->len);
	work->copied_bytes = offset;
	work->is_open = is_open;
	g_array_append_vals(chunks, &(struct chunk){.lexemes = {lexeme, lexeme}}, 1);
}

static void end_chunk(struct marking *work)
{
	if (!work->is_open)
		return;

	uint32_t end = chunk_at(work->view, work->view->chunks->len - 1)->lexemes.end;

	begin_chunk(work, lexeme_at(work->view, end - 1)->end, end, false);
}

/* Each branch of a conditional starts as deep in parentheses as the first one did. */
static uint32_t follow_conditional(GArray *depths, enum c_lexeme_kind kind, uint32_t depth)
{
	if (kind == C_RAW_IF)
		g_array_append_val(depths, depth);
	else if (kind == C_RAW_ENDIF && depths->len)
		g_array_set_size(depths, depths->len - 1);
	return kind == C_RAW_ELSE && depths->len ? g_array_index(depths, uint32_t, depths->len - 1) : depth;
}

/* No marker may part a macro's name from its arguments, or stand among them. */
static GString *mark(struct source_view *view, const char *name)
{
	struct marking work = {.view = view, .marked = g_string_new(NULL)};
	g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	uint32_t depth = 0;

	source_append_line(work.marked, 1, name);
	for (uint32_t i = 0; i < view->lexemes->len; i++) {
		const struct c_lexeme *lexeme = lexeme_at(view, i);

		if (c_lexeme_is_directive(lexeme)) {
			if (!depth)
				end_chunk(&work);

			uint32_t restored = follow_conditional(depths, lexeme->kind, depth);

			/* A chunk that a branch leaves open ends nowhere; a gap in the numbers says so. */
			if (restored != depth) {
				g_array_set_size(view->chunks, view->chunks->len + 1);
				work.is_open = false;
			}
			depth = restored;
		} else if (lexeme->kind != C_RAW_COMMENT) {
			if (!depth && (lexeme->kind != C_RAW_OPEN || !work.is_open))
				begin_chunk(&work, lexeme->start, i, true);
			depth += (lexeme->kind == C_RAW_OPEN) - (lexeme->kind == C_RAW_CLOSE && depth);
			chunk_at(view, view->chunks->len - 1)->lexemes.end = i + 1;
		}
	}
	end_chunk(&work);
	return g_string_append_len(work.marked, view->text->str + work.copied_bytes,
				   view->text->len - work.copied_bytes);
}

static bool token_spells(const struct c_tokens *tokens, uint32_t index, const char *text, uint32_t size_bytes)
{
	const struct c_token *token = &tokens->at[index];

	return token->size_bytes == size_bytes && memcmp(tokens->text + token->offset, text, size_bytes) == 0;
}

/* The preprocessor keeps a token's line only if it comes first on that line. */
static void locate_chunk(const struct source_view *view, struct chunk *chunk, const struct chunk *previous,
			 const struct c_token *marker)
{
	const struct c_lexeme *first =
		chunk->lexemes.first < chunk->lexemes.end ? lexeme_at(view, chunk->lexemes.first) : NULL;

	chunk->file = marker->file;
	if (first && first->starts_line)
		chunk->line_shift = (int64_t)marker->line - first->line;
	else if (previous)
		chunk->line_shift = previous->line_shift;
}

static bool read_markers(struct source_view *view, const struct c_tokens *marked)
{
	struct chunk *open = NULL;
	uint32_t count = 0, first = 0;

	for (const struct c_token *token = marked->at; token < marked->at + marked->count; token++) {
		if (!token->name || !g_str_has_prefix(token->name->text, MARKER)) {
			if (count == view->tokens->count ||
			    !token_spells(view->tokens, count, marked->text + token->offset,
					  token->size_bytes))
				return false;
			view->token_chunks[count++] = NO_CHUNK;
			continue;
		}
		uint32_t number = (uint32_t)strtoul(token->name->text + strlen(MARKER), NULL, 10);

		if (number >= view->chunks->len)
			return false;
		if (open && open + 1 == chunk_at(view, number) && open->lexemes.first < open->lexemes.end) {
			open->tokens = (struct c_range){first, count};
			for (uint32_t i = first; i < count; i++)
				view->token_chunks[i] = number - 1;
		}
		locate_chunk(view, chunk_at(view, number), open, token);
		open = chunk_at(view, number);
		first = count;
	}
	return count == view->tokens->count;
}

struct source_view *source_view_new(const GString *text, const char *name, const struct c_tokens *tokens,
				    const char *folder, const struct source_compiler *compiler)
{
	OWNED(source_view) view = g_new(struct source_view, 1);

	*view = (struct source_view){.text = text,
				     .tokens = tokens,
				     .lexemes = c_raw_scan(text->str, (uint32_t)text->len),
				     .chunks = g_array_new(FALSE, TRUE, sizeof(struct chunk)),
				     .token_chunks = g_new(uint32_t, tokens->count)};

	g_autoptr(GString) marked = mark(view, name);
	g_autofree char *path = g_build_filename(folder, "marked-source", NULL);

	file_write(path, marked->str, marked->len);

	g_autoptr(GBytes) output = compiler->run(compiler->data, PREPROCESS, "c", path);
	struct c_tokens scanned = {0};
	bool is_same =
		output &&
		c_tokens_scan(&scanned, g_bytes_get_data(output, NULL), g_bytes_get_size(output), NULL) &&
		read_markers(view, &scanned);

	if (output)
		c_tokens_clear(&scanned);
	path_remove(path);
	return is_same ? g_steal_pointer(&view) : NULL;
}

void source_view_free(struct source_view *view)
{
	g_array_unref(view->lexemes);
	g_array_unref(view->chunks);
	g_free(view->token_chunks);
	g_free(view);
}

bool source_view_has(const struct source_view *view, uint32_t token)
{
	return view->token_chunks[token] != NO_CHUNK;
}

/* The lexeme that is `token`, if the chunk has no macro in it; else C_NO_TOKEN. */
static uint32_t find_literal(const struct source_view *view, const struct chunk *chunk, uint32_t token)
{
	uint32_t found = C_NO_TOKEN, next = chunk->tokens.first;

	for (uint32_t i = chunk->lexemes.first; i < chunk->lexemes.end; i++) {
		const struct c_lexeme *lexeme = lexeme_at(view, i);

		if (lexeme->kind == C_RAW_COMMENT || lexeme->kind == C_RAW_LINE)
			continue;
		if (next == chunk->tokens.end ||
		    !token_spells(view->tokens, next, view->text->str + lexeme->start,
				  lexeme->end - lexeme->start))
			return C_NO_TOKEN;
		if (next++ == token)
			found = i;
	}
	return next == chunk->tokens.end ? found : C_NO_TOKEN;
}

static struct source_place find_place(struct source_view *view, uint32_t token, bool is_after)
{
	if (!source_view_has(view, token)) {
		view->is_lacking = true;
		return (struct source_place){0};
	}

	struct chunk *chunk = chunk_at(view, view->token_chunks[token]);
	uint32_t edge = is_after ? chunk->lexemes.end - 1 : chunk->lexemes.first;
	uint32_t index = token == (is_after ? chunk->tokens.end - 1 : chunk->tokens.first)
				 ? edge
				 : find_literal(view, chunk, token);

	if (index == C_NO_TOKEN) {
		view->needs_expansion = chunk->is_to_expand = true;
		index = edge;
	}

	const struct c_lexeme *lexeme = lexeme_at(view, index);
	uint32_t line = (uint32_t)(lexeme->line + chunk->line_shift);

	for (uint32_t i = lexeme->start; is_after && i < lexeme->end; i++)
		line += view->text->str[i] == '\n';
	return (struct source_place){is_after ? lexeme->end : lexeme->start, index + is_after, line,
				     chunk->file};
}

struct source_place source_view_before(struct source_view *view, uint32_t token)
{
	return find_place(view, token, false);
}

struct source_place source_view_after(struct source_view *view, uint32_t token)
{
	return find_place(view, token, true);
}

static void append_tokens(GString *text, const struct c_tokens *tokens, struct c_range range)
{
	for (const struct c_token *token = &tokens->at[range.first]; token < &tokens->at[range.end];
	     token++) {
		g_autofree char *spelling = g_strndup(tokens->text + token->offset, token->size_bytes);

		if (token == &tokens->at[range.first] ||
		    token->offset > token[-1].offset + token[-1].size_bytes)
			g_string_append_c(text, ' ');
		if (token->kind == C_PRAGMA || token->kind == C_PARALLEL_PRAGMA) {
			g_autofree char *escaped =
				g_strescape(g_strchug(strstr(spelling, "pragma") + strlen("pragma")), NULL);

			g_string_append_printf(text, "_Pragma(\"%s\")", escaped);
		} else {
			g_string_append(text, spelling);
		}
	}
}

GString *source_view_expand(const struct source_view *view)
{
	GString *text = g_string_new(NULL);
	uint32_t copied_bytes = 0;

	FOR_EACH (struct chunk, chunk, view->chunks) {
		if (!chunk->is_to_expand)
			continue;
		uint32_t start = lexeme_at(view, chunk->lexemes.first)->start;

		g_string_append_len(text, view->text->str + copied_bytes, start - copied_bytes);
		copied_bytes = lexeme_at(view, chunk->lexemes.end - 1)->end;
		append_tokens(text, view->tokens, chunk->tokens);
		for (uint32_t i = start; i < copied_bytes; i++)
			if (view->text->str[i] == '\n')
				g_string_append_c(text, '\n');
		g_string_append_c(text, ' ');
	}
	return g_string_append_len(text, view->text->str + copied_bytes, view->text->len - copied_bytes);
}

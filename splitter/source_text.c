#include "splitter/source_text.h"

#include "common/each.h"
#include "common/files.h"
#include "splitter/source_view.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Headers that include each other through ".." would be copied for ever. */
enum { DEEPEST_COPY = 24 };

/* A copy's name: inside the folder, and never taken for one of the split files. */
static char *name_copy(const char *included)
{
	GString *name = g_string_new(included);

	g_string_replace(name, "../", "up/", 0);
	if (g_str_has_suffix(included, ".c") || g_str_equal(included, SHARED_HEADER))
		g_string_append(name, ".inc");
	return g_string_free(name, FALSE);
}

static GString *read_and_copy_headers(const char *path, const char *folder, int depth);

static void copy_header(const char *path, const char *copy, int depth)
{
	if (path_exists(copy) || depth > DEEPEST_COPY)
		return;

	g_autofree char *folder = g_path_get_dirname(copy);
	g_autoptr(GString) text = g_string_new(NULL);

	/* Written first, so that a header which includes itself ends the recursion. */
	file_write_text(copy, "");

	g_autoptr(GString) body = read_and_copy_headers(path, folder, depth);

	source_append_line(text, 1, path);
	if (body)
		g_string_append_len(text, body->str, (gssize)body->len);
	path_remove(copy);
	file_write(copy, text->str, text->len);
}

static GString *read_and_copy_headers(const char *path, const char *folder, int depth)
{
	g_autoptr(GBytes) bytes = file_read(path);

	if (!bytes || g_bytes_get_size(bytes) > C_MAX_SIZE_BYTES)
		return NULL;

	const char *original = g_bytes_get_data(bytes, NULL), *end = original + g_bytes_get_size(bytes);
	const char *start =
		original + (g_str_has_prefix(original, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	const char *copied = start, *slash = strrchr(path, '/');
	g_autoptr(GArray) lexemes = c_raw_scan(start, (uint32_t)(end - start));
	GString *text = g_string_new(NULL);

	FOR_EACH (struct c_lexeme, lexeme, lexemes) {
		const char *quote =
			lexeme->kind == C_RAW_INCLUDE ? strpbrk(start + lexeme->start, "\"<\n") : NULL;

		if (!quote || *quote != '"' || quote[1] == '/')
			continue;

		g_autofree char *included = g_strndup(quote + 1, strcspn(quote + 1, "\"\n"));
		/* Spelled as the compiler spells it, for __FILE__. */
		g_autofree char *beside =
			g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, included);

		if (!g_file_test(beside, G_FILE_TEST_IS_REGULAR))
			continue;

		g_autofree char *name = name_copy(included);
		g_autofree char *copy = g_canonicalize_filename(name, folder);

		copy_header(beside, copy, depth + 1);
		g_string_append(g_string_append_len(text, copied, quote + 1 - copied), name);
		copied = quote + 1 + strlen(included);
	}
	return g_string_append_c(g_string_append_len(text, copied, end - copied), '\n');
}

GString *source_text_as_written(const char *path, const char *folder)
{
	return read_and_copy_headers(path, folder, 0);
}

/* A name that survived preprocessing must not meet a macro of the command line a second time. */
static void undefine_macros(GString *text, const struct c_tokens *tokens,
			    const struct source_compiler *compiler)
{
	g_autoptr(GBytes) macros = compiler->run(compiler->data, "-E -dM", "c", "/dev/null");
	g_auto(GStrv) lines = g_strsplit(macros ? g_bytes_get_data(macros, NULL) : "", "#define ", 0);

	for (char **line = lines; *line; line++) {
		(*line)[strcspn(*line, " (\n")] = '\0';
		if (g_hash_table_contains(tokens->names, *line))
			g_string_append_printf(text, "#undef %s\n", *line);
	}
}

/* What comes before the file's own first line is from -include, which the build's options bring again. */
static const char *skip_command_line(const char *preprocessed)
{
	const char *name = strchr(preprocessed, '"'), *command_line = strstr(preprocessed, "\"<command");
	g_autofree char *marker = name ? g_strdup_printf("\n# 1 %.*s", (int)strcspn(name, "\n"), name) : NULL;
	const char *start = marker && command_line ? strstr(command_line, marker) : NULL;

	return start ? start + 1 : preprocessed;
}

GString *source_text_preprocessed(const struct c_tokens *tokens, const struct source_compiler *compiler)
{
	const char *start = skip_command_line(tokens->text), *copied = start;
	const char *end = tokens->text + tokens->at[tokens->count].offset;
	g_autoptr(GArray) lexemes = c_raw_scan(start, (uint32_t)(end - start));
	GString *text = g_string_new(NULL);

	undefine_macros(text, tokens, compiler);
	FOR_EACH (struct c_lexeme, lexeme, lexemes) {
		const char *directive = start + lexeme->start;
		bool is_marker = lexeme->kind == C_RAW_LINE && g_ascii_isdigit(directive[2]);

		/* -g3 leaves the definitions of macros in the output. */
		if (!is_marker && lexeme->kind != C_RAW_DEFINE && lexeme->kind != C_RAW_UNDEF)
			continue;
		g_string_append_len(text, copied, directive - copied);
		copied = start + lexeme->end;

		const char *quote = memrchr(directive, '"', lexeme->end - lexeme->start);

		if (is_marker && quote && directive[2] != '0')
			g_string_append_len(g_string_append(text, "#line"), directive + 1, quote - directive);
	}
	return g_string_append_len(text, copied, end - copied);
}

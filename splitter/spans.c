#include "splitter/spans.h"

#include "common/each.h"

#include <stdlib.h>

/* Just before an instruction, or some bytes back inside the one before it. */
struct point {
	struct asm_text name;
	const struct asm_label *label;
	long bytes_back;
};

struct piece {
	uint32_t block, rank;
	bool has_start, has_exit;
};

static struct point point_read(const struct asm_code *code, struct asm_text expression)
{
	struct point point = {0};

	if (asm_next_symbol(&expression, &point.name))
		point.label = asm_code_find_label(code, point.name);
	if (expression.length > 1 && expression.start[0] == '-' && g_ascii_isdigit(expression.start[1]))
		point.bytes_back = strtol(expression.start + 1, NULL, 0);
	return point;
}

const struct slicing *spans_find_cut(const struct span_finder *finder, struct asm_text expression)
{
	const struct asm_label *label = point_read(finder->code, expression).label;

	return label ? finder->slicings[label->function->section->index] : NULL;
}

G_GNUC_PRINTF(2, 3) static const char *keep(struct span_finder *finder, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	return g_string_chunk_insert(finder->texts, text);
}

static const char *spell_point(struct span_finder *finder, struct point point)
{
	return keep(finder, point.bytes_back ? "%.*s-%ld" : "%.*s", ASM_PRINT(point.name), point.bytes_back);
}

/* A label between two blocks may have gone with either, so the blocks' own labels stand in for it. */
static const char *spell_inside(struct span_finder *finder, const struct slicing *slicing, uint32_t block,
				struct point point)
{
	if (point.label->ordinal < asm_block_at(slicing->function, block)->end_ordinal)
		return spell_point(finder, point);
	return keep(finder, BLOCK_END_LABEL "-%ld", slicing->function->section->index, block,
		    point.bytes_back);
}

static int compare_ranks(const void *a, const void *b)
{
	return COMPARE(((const struct piece *)a)->rank, ((const struct piece *)b)->rank);
}

static GArray *list_pieces(const struct slicing *slicing, struct point start, struct point end, bool is_scope)
{
	const struct asm_function *function = slicing->function;
	GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	uint32_t first = start.label->ordinal - (start.bytes_back && start.label->ordinal),
		 limit = end.label->ordinal;

	for (uint32_t i = start.label->block ? start.label->block - 1 : 0;
	     first < limit && i + 1 < function->blocks->len; i++) {
		const struct asm_block *block = asm_block_at(function, i);
		bool has_end = limit > block->end_ordinal || (limit == block->end_ordinal && !end.bytes_back);
		struct piece piece = {i, slicing->blocks[i].rank, start.label->ordinal <= block->ordinal,
				      has_end && (is_scope || limit > block->end_ordinal)};

		if (block->ordinal >= limit)
			break;
		if (block->end_ordinal > first)
			g_array_append_val(pieces, piece);
	}
	g_array_sort(pieces, compare_ranks);
	return pieces;
}

const GArray *spans_find(struct span_finder *finder, struct asm_text start_text, struct asm_text end_text,
			 bool is_scope)
{
	struct point start = point_read(finder->code, start_text), end = point_read(finder->code, end_text);
	const struct slicing *slicing = spans_find_cut(finder, start_text);
	g_autoptr(GArray) pieces = slicing && slicing == spans_find_cut(finder, end_text)
					   ? list_pieces(slicing, start, end, is_scope)
					   : NULL;

	g_array_set_size(finder->spans, 0);
	g_string_chunk_clear(finder->texts);
	/* An empty range stays, because one at a function's entry tells gdb where the arguments arrive. */
	if (!pieces || !pieces->len) {
		struct span span = {spell_point(finder, start), spell_point(finder, pieces ? start : end)};

		return g_array_append_val(finder->spans, span);
	}

	uint32_t section = slicing->function->section->index;
	const struct piece *list = (const void *)pieces->data;

	for (guint i = 0, first = 0; i < pieces->len; i++) {
		const struct piece *piece = &list[i];

		if (i + 1 < pieces->len && piece->has_exit && piece[1].has_start &&
		    slicing_adjoins(slicing, piece->block, piece[1].block))
			continue;
		struct span span = {list[first].has_start
					    ? keep(finder, BLOCK_START_LABEL, section, list[first].block)
					    : spell_inside(finder, slicing, list[first].block, start),
				    piece->has_exit ? keep(finder, BLOCK_EXIT_LABEL, section, piece->block)
						    : spell_inside(finder, slicing, piece->block, end)};

		g_array_append_val(finder->spans, span);
		first = i + 1;
	}
	return finder->spans;
}

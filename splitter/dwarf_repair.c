#include "splitter/dwarf_repair.h"

#include "common/each.h"
#include "syntax/asm_writer.h"

/* Attributes from the vendors' range that no tool knows, for bytes that must stay but mean nothing now. */
#define UNUSED_ADDRESS ".uleb128 0x3f00"
#define UNUSED_VIEWS ".uleb128 0x3f01"
#define UNUSED_DATA4 ".uleb128 0x3f02,0x06"
#define ENTRY_PC ".uleb128 0x52"
#define RANGES ".uleb128 0x55"
#define SECTION_OFFSET ".uleb128 0x17"

/* DW_TAG_label with no children, an address for DW_AT_low_pc and four bytes for DW_AT_high_pc. */
#define LABEL_ABBREVIATION ".byte 0x0a,0, 0x11,0x01, 0x12,0x06, 0,0\n"

enum { PAIR_BYTES = 16 };

void dwarf_pin_unrepairable(const struct asm_code *code, const struct dwarf_ranges *ranges)
{
	const struct asm_file *file = code->file;
	g_autofree bool *is_known = g_new0(bool, file->statements->len);

	FOR_EACH (struct dwarf_range, range, ranges->ranges)
		memset(is_known + range->first, true, range->last + 1 - range->first);
	FOR_EACH_POINTER (struct asm_section, section, file->sections) {
		if (!section->is_debug)
			continue;
		FOR_EACH (uint32_t, index, section->statements)
			if (!is_known[*index])
				asm_code_pin_differences(
					code, asm_operands(file, asm_statement_at(file, *index)),
					"its debugging information is not plain DWARF 4 or 5");
	}
	/* DWARF 2 and 3 give a function's end as an address, which subtracts nothing. */
	if (ranges->version && !ranges->ranges->len)
		FOR_EACH_POINTER (struct asm_function, function, code->functions)
			function->why_whole = "its debugging information is not plain DWARF 4 or 5";
}

struct repair {
	struct span_finder finder;
	bool is_version_5;
	char **replacements;
	GString *new_lists;
};

static void replace(struct repair *repair, uint32_t statement, const char *text)
{
	g_free(repair->replacements[statement]);
	repair->replacements[statement] = g_strdup(text);
}

static void append_items(struct repair *repair, GString *text, const struct dwarf_range *range)
{
	const struct asm_file *file = repair->finder.code->file;
	bool is_location = range->kind == DWARF_LOCATION;
	const GArray *spans = spans_find(&repair->finder, range->start, range->end, !is_location);

	FOR_EACH (struct span, span, spans) {
		if (repair->is_version_5)
			g_string_append_printf(text, ".byte %d\n",
					       is_location ? DW_LLE_start_end : DW_RLE_start_end);
		g_string_append_printf(text, ".quad %s,%s\n", span->start, span->end);
		for (uint32_t i = range->payload; is_location && i <= range->last; i++)
			asm_append(text, file, asm_statement_at(file, i));
	}
}

static void replace_range(struct repair *repair, const struct dwarf_range *range, const GString *text)
{
	for (uint32_t i = range->first; i <= range->last; i++)
		replace(repair, i, i == range->first ? text->str : "");
}

/* In DWARF 4 every address is relative to a base, which later items may rely on. */
static void repair_list_item(struct repair *repair, const struct dwarf_range *range)
{
	struct asm_text base = dwarf_subtrahend(range->start);
	bool moves_base = !repair->is_version_5 && base.length;
	g_autoptr(GString) text = g_string_new(moves_base ? ".quad -1,0\n" : "");

	append_items(repair, text, range);
	if (moves_base)
		g_string_append_printf(text, ".quad -1,%.*s\n", ASM_PRINT(base));
	replace_range(repair, range, text);
}

static void grow_unit(struct repair *repair, uint32_t length_statement, uint64_t growth_bytes)
{
	const struct asm_file *file = repair->finder.code->file;
	struct asm_text old = asm_operands(file, asm_statement_at(file, length_statement));
	g_autofree char *length =
		g_strdup_printf(".long %.*s+%" G_GUINT64_FORMAT, ASM_PRINT(old), growth_bytes);

	/* A length that is the distance between two labels grows by itself. */
	if (g_ascii_isdigit(old.start[0]))
		replace(repair, length_statement, length);
}

static void repair_arange(struct repair *repair, const struct dwarf_range *range, GHashTable *growths)
{
	const GArray *spans = spans_find(&repair->finder, range->start, range->end, true);
	g_autoptr(GString) text = g_string_new(NULL);
	void *unit = GUINT_TO_POINTER(range->payload);
	guint growth_bytes =
		GPOINTER_TO_UINT(g_hash_table_lookup(growths, unit)) + (spans->len - 1) * PAIR_BYTES;

	FOR_EACH (struct span, span, spans)
		g_string_append_printf(text, ".quad %s,%s-%s\n", span->start, span->end, span->start);
	replace_range(repair, range, text);
	grow_unit(repair, range->payload, growth_bytes);
	g_hash_table_insert(growths, unit, GUINT_TO_POINTER(growth_bytes));
}

/* A unit's low_pc is also the base of its lists, so it stays. */
static void convert_abbreviation(struct repair *repair, struct dwarf_abbreviation *abbreviation)
{
	abbreviation->is_converted = true;
	if (!abbreviation->is_unit)
		replace(repair, abbreviation->low_name, abbreviation->has_entry ? UNUSED_ADDRESS : ENTRY_PC);
	replace(repair, abbreviation->high_name, RANGES);
	replace(repair, abbreviation->high_form,
		abbreviation->is_wide ? SECTION_OFFSET "\n" UNUSED_DATA4 : SECTION_OFFSET);
}

static void convert_entry(struct repair *repair, const struct dwarf_range *range)
{
	g_autofree char *offset = g_strdup_printf(".long .Lslicer_ranges%u%s", range->first,
						  range->abbreviation->is_wide ? ",0" : "");

	replace(repair, range->first, offset);
	g_string_append_printf(repair->new_lists, ".Lslicer_ranges%u:\n%s", range->first,
			       repair->is_version_5 ? "" : ".quad -1,0\n");
	append_items(repair, repair->new_lists, range);
	g_string_append(repair->new_lists, repair->is_version_5 ? ".byte 0\n" : ".quad 0,0\n");
}

/* Puts `text` before a statement, or before what has replaced it. */
static void prepend(struct repair *repair, uint32_t index, const char *text)
{
	const struct asm_file *file = repair->finder.code->file;
	g_autoptr(GString) whole = g_string_new(text);

	if (repair->replacements[index])
		g_string_append(whole, repair->replacements[index]);
	else
		asm_append(whole, file, asm_statement_at(file, index));
	replace(repair, index, whole->str);
}

/* Lists have grown, so a reference that counts bytes gets a label instead. */
static void label_list_offsets(struct repair *repair, const struct dwarf_ranges *ranges)
{
	FOR_EACH (struct dwarf_field, offset, ranges->list_offsets) {
		g_autofree char *label = g_strdup_printf(".Lslicer_list%u:\n", offset->statement);
		g_autofree char *reference = g_strdup_printf(".long .Lslicer_list%u", offset->statement);

		if (offset->value / PAIR_BYTES >= ranges->list_items->len)
			continue;
		prepend(repair, g_array_index(ranges->list_items, uint32_t, offset->value / PAIR_BYTES),
			label);
		replace(repair, offset->statement, reference);
	}
}

struct entry_labels {
	GHashTable *offsets; /* a function's entry -> its label's */
	GString *text;
	uint64_t end_offset;
};

static void add_entry_label(struct entry_labels *labels, const struct dwarf_ranges *ranges, uint32_t function,
			    struct asm_text start)
{
	enum { LABEL_BYTES = 8 + 4, LEB_BITS = 7 };

	g_string_append_printf(labels->text, ".uleb128 %" G_GUINT64_FORMAT "\n.quad %.*s\n.long 1\n",
			       ranges->unused_code, ASM_PRINT(start));
	g_hash_table_insert(labels->offsets, GUINT_TO_POINTER(function), (void *)labels->end_offset);
	labels->end_offset += (g_bit_storage(ranges->unused_code) + LEB_BITS - 1) / LEB_BITS + LABEL_BYTES;
}

/* gdb takes every range of a called function for an entry point, and then gives up on tail-call frames and
 * on the values that arguments had on entry; with many ranges, gdb 13 overruns a buffer. So each call site of
 * a cut function is pointed at a new, nameless label that covers the true entry alone. */
static void redirect_call_sites(struct repair *repair, const struct dwarf_ranges *ranges)
{
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) entries = g_string_new(NULL);
	struct entry_labels added = {labels, entries, ranges->unit_end_offset};

	FOR_EACH (struct dwarf_range, range, ranges->ranges)
		if (range->kind == DWARF_ENTRY && range->abbreviation->is_function &&
		    spans_find_cut(&repair->finder, range->start))
			add_entry_label(&added, ranges, range->payload, range->start);
	FOR_EACH (struct dwarf_split_function, function, ranges->split_functions)
		if (function->start.length && spans_find_cut(&repair->finder, function->start))
			add_entry_label(&added, ranges, function->offset, function->start);
	if (!entries->len)
		return;
	FOR_EACH (struct dwarf_field, callee, ranges->callees) {
		g_autofree char *reference = g_strdup_printf(
			".long %u", GPOINTER_TO_UINT(g_hash_table_lookup(labels, (void *)callee->value)));

		if (g_hash_table_contains(labels, (void *)callee->value))
			replace(repair, callee->statement, reference);
	}

	g_autofree char *abbreviation =
		g_strdup_printf(".uleb128 %" G_GUINT64_FORMAT "\n" LABEL_ABBREVIATION, ranges->unused_code);

	prepend(repair, ranges->abbreviations_end, abbreviation);
	prepend(repair, ranges->unit_end, entries->str);
	grow_unit(repair, ranges->unit_length, added.end_offset - ranges->unit_end_offset);
}

static void append_new_lists(const struct repair *repair, GString *appendix)
{
	if (!repair->new_lists->len)
		return;
	g_string_append(appendix, repair->is_version_5
					  ? ".section .debug_rnglists,\"\",@progbits\n"
					    ".long .Lslicer_ranges_end-.-4\n.short 5\n.byte 8,0\n.long 0\n"
					  : ".section .debug_ranges,\"\",@progbits\n");
	g_string_append_printf(appendix, "%s.Lslicer_ranges_end:\n", repair->new_lists->str);
}

void dwarf_repair(const struct asm_code *code, struct slicing *const *slicings,
		  const struct dwarf_ranges *ranges, char **replacements, GString *appendix)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	g_autoptr(GString) new_lists = g_string_new(NULL);
	g_autoptr(GHashTable) growths = g_hash_table_new(NULL, NULL);
	struct repair repair = {
		{code, slicings, texts, spans}, ranges->version >= 5, replacements, new_lists};

	/* A list of views pairs up with a list of locations item by item, and those have changed. */
	FOR_EACH (uint32_t, statement, ranges->views)
		replace(&repair, *statement, "");
	FOR_EACH (uint32_t, statement, ranges->view_names)
		replace(&repair, *statement, UNUSED_VIEWS);
	FOR_EACH (struct dwarf_range, range, ranges->ranges) {
		if (!spans_find_cut(&repair.finder, range->start))
			continue;
		if (range->kind == DWARF_ENTRY)
			convert_abbreviation(&repair, range->abbreviation);
		else if (range->kind == DWARF_ARANGE)
			repair_arange(&repair, range, growths);
		else
			repair_list_item(&repair, range);
	}
	FOR_EACH (struct dwarf_range, range, ranges->ranges)
		if (range->kind == DWARF_ENTRY && range->abbreviation->is_converted)
			convert_entry(&repair, range);
	label_list_offsets(&repair, ranges);
	if (ranges->can_grow && ranges->callees->len)
		redirect_call_sites(&repair, ranges);
	append_new_lists(&repair, appendix);
}

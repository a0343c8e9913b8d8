/* Clause numbers are those of the DWARF 5 standard. */
#include "splitter/dwarf_ranges.h"

#include "common/each.h"

#include <stdlib.h>

enum {
	DW_TAG_compile_unit = 0x11,
	DW_TAG_subprogram = 0x2e,
	DW_TAG_call_site = 0x48,
	DW_TAG_GNU_call_site = 0x4109,
	DW_UT_compile = 1
};
enum {
	DW_AT_low_pc = 0x11,
	DW_AT_high_pc = 0x12,
	DW_AT_abstract_origin = 0x31,
	DW_AT_entry_pc = 0x52,
	DW_AT_ranges = 0x55,
	DW_AT_call_origin = 0x7f,
	DW_AT_GNU_locviews = 0x2137
};
enum { DW_FORM_data4 = 0x06, DW_FORM_data8 = 0x07, DW_FORM_ref4 = 0x13, DW_FORM_implicit_const = 0x21 };

/* gcc's DWARF 4 counts bytes from this label, where everything else has a label of its own. */
#define RANGES_START ".Ldebug_ranges0"

/* How each form is encoded (7.5.6): a size in bytes, or one of these. */
enum {
	UNKNOWN = 0,
	EMPTY = -1,
	LEB = -2,
	STRING = -3,
	BLOCK_LEB = -4,
	BLOCK_1 = -5,
	BLOCK_2 = -6,
	BLOCK_4 = -7
};
static const signed char encodings[] = {
	[0x01] = 8,   [0x03] = BLOCK_2,   [0x04] = BLOCK_4,   [0x05] = 2,       [0x06] = 4,
	[0x07] = 8,   [0x08] = STRING,    [0x09] = BLOCK_LEB, [0x0a] = BLOCK_1, [0x0b] = 1,
	[0x0c] = 1,   [0x0d] = LEB,       [0x0e] = 4,         [0x0f] = LEB,     [0x10] = 4,
	[0x11] = 1,   [0x12] = 2,         [0x13] = 4,         [0x14] = 8,       [0x15] = LEB,
	[0x17] = 4,   [0x18] = BLOCK_LEB, [0x19] = EMPTY,     [0x1a] = LEB,     [0x1b] = LEB,
	[0x1e] = 16,  [0x1f] = 4,         [0x20] = 8,         [0x21] = EMPTY,   [0x22] = LEB,
	[0x23] = LEB, [0x25] = 1,         [0x26] = 2,         [0x27] = 3,       [0x28] = 4,
};

struct asm_text dwarf_subtrahend(struct asm_text difference)
{
	struct asm_text symbol = {"", 0};

	asm_next_symbol(&difference, &symbol);
	return asm_next_symbol(&difference, &symbol) ? symbol : (struct asm_text){"", 0};
}

static void abbreviation_free(void *element)
{
	struct dwarf_abbreviation *abbreviation = element;

	g_array_unref(abbreviation->forms);
	g_free(abbreviation);
}

static void read_abbreviation(struct dwarf_ranges *found, struct dwarf_cursor *cursor, uint64_t code)
{
	struct dwarf_abbreviation *abbreviation = g_new0(struct dwarf_abbreviation, 1);
	uint64_t tag = dwarf_read_leb(cursor).value;

	abbreviation->forms = g_array_new(FALSE, FALSE, sizeof(signed char));
	abbreviation->is_unit = tag == DW_TAG_compile_unit;
	abbreviation->is_function = tag == DW_TAG_subprogram;
	abbreviation->has_children = dwarf_read(cursor, 1).value;
	abbreviation->high_index = abbreviation->callee_index = abbreviation->ranges_index = UINT32_MAX;
	found->unused_code = MAX(found->unused_code, code + 1);
	cursor->has_failed |= !g_hash_table_insert(found->abbreviations, (void *)code, abbreviation);
	while (!cursor->has_failed) {
		struct dwarf_field name = dwarf_read_leb(cursor), form = dwarf_read_leb(cursor);

		if (!name.value)
			return;
		if (form.value == DW_FORM_implicit_const)
			dwarf_read_leb(cursor);
		if (name.value == DW_AT_low_pc)
			abbreviation->low_name = name.statement;
		if (form.value == DW_FORM_ref4 &&
		    ((tag == DW_TAG_call_site && name.value == DW_AT_call_origin) ||
		     (tag == DW_TAG_GNU_call_site && name.value == DW_AT_abstract_origin)))
			abbreviation->callee_index = abbreviation->forms->len;
		if (name.value == DW_AT_ranges && abbreviation->is_function)
			abbreviation->ranges_index = abbreviation->forms->len;
		if (name.value == DW_AT_GNU_locviews)
			g_array_append_val(found->view_names, name.statement);
		abbreviation->has_entry |= name.value == DW_AT_entry_pc;
		if (name.value == DW_AT_high_pc) {
			cursor->has_failed |= form.value != DW_FORM_data4 && form.value != DW_FORM_data8;
			abbreviation->high_name = name.statement;
			abbreviation->high_form = form.statement;
			abbreviation->high_index = abbreviation->forms->len;
			abbreviation->is_wide = form.value == DW_FORM_data8;
		}
		cursor->has_failed |=
			form.value >= G_N_ELEMENTS(encodings) || encodings[form.value] == UNKNOWN;
		if (!cursor->has_failed)
			g_array_append_val(abbreviation->forms, encodings[form.value]);
	}
}

static bool read_abbreviations(struct dwarf_ranges *found, const struct asm_file *file)
{
	struct dwarf_cursor cursor = dwarf_open(file, ".debug_abbrev");

	while (dwarf_peek(&cursor)) {
		uint64_t code = dwarf_read_leb(&cursor).value;

		if (code)
			read_abbreviation(found, &cursor, code);
		found->abbreviations_end = dwarf_last_statement(&cursor);
	}
	return !cursor.has_failed;
}

static void skip_attribute(struct dwarf_cursor *cursor, int encoding)
{
	if (encoding > 0)
		dwarf_skip(cursor, (uint64_t)encoding);
	else if (encoding == LEB)
		dwarf_read_leb(cursor);
	else if (encoding == STRING)
		dwarf_skip_string(cursor);
	else if (encoding == BLOCK_LEB)
		dwarf_skip(cursor, dwarf_read_leb(cursor).value);
	else if (encoding != EMPTY)
		dwarf_skip(cursor, dwarf_read(cursor, 1 << (BLOCK_1 - encoding)).value);
}

/* Returns its text if it has four bytes. */
static struct asm_text read_attribute(struct dwarf_ranges *found, struct dwarf_cursor *cursor, int encoding,
				      bool is_callee)
{
	if (encoding != 4 || dwarf_peek(cursor) != 4) {
		skip_attribute(cursor, encoding);
		return (struct asm_text){"", 0};
	}

	struct dwarf_field field = dwarf_read(cursor, 4);

	if (is_callee)
		g_array_append_val(found->callees, field);
	if (asm_text_starts(field.text, RANGES_START "+")) {
		field.value = strtoull(field.text.start + strlen(RANGES_START "+"), NULL, 0);
		g_array_append_val(found->list_offsets, field);
	}
	return field.text;
}

/* Returns how the depth of the tree changes. */
static int read_entry(struct dwarf_ranges *found, struct dwarf_cursor *cursor)
{
	uint32_t offset = (uint32_t)cursor->offset;
	uint64_t code = dwarf_read_leb(cursor).value;
	struct dwarf_abbreviation *abbreviation = g_hash_table_lookup(found->abbreviations, (void *)code);

	cursor->has_failed |= code && !abbreviation;
	if (!abbreviation)
		return -1;
	for (uint32_t i = 0; i < abbreviation->forms->len; i++) {
		int encoding = (int)g_array_index(abbreviation->forms, signed char, i);

		if (i != abbreviation->high_index) {
			struct dwarf_split_function function = {
				offset,
				read_attribute(found, cursor, encoding, i == abbreviation->callee_index),
				{"", 0}};

			if (i == abbreviation->ranges_index)
				g_array_append_val(found->split_functions, function);
			continue;
		}
		struct dwarf_field length = dwarf_read(cursor, encoding);
		struct dwarf_range range = {DWARF_ENTRY,
					    length.statement,
					    length.statement,
					    offset,
					    dwarf_subtrahend(length.text),
					    length.text,
					    abbreviation};

		cursor->has_failed |= !range.start.length || !abbreviation->low_name;
		g_array_append_val(found->ranges, range);
	}
	return abbreviation->has_children;
}

/* 7.5.1 */
static bool read_entries(struct dwarf_ranges *found, const struct asm_file *file)
{
	struct dwarf_cursor cursor = dwarf_open(file, ".debug_info");

	while (dwarf_peek(&cursor)) {
		found->can_grow = cursor.offset == 0;
		found->unit_length = dwarf_read(&cursor, 4).statement;
		found->version = (unsigned)dwarf_read(&cursor, 2).value;
		cursor.has_failed |= found->version != 4 &&
				     (found->version != 5 || dwarf_read(&cursor, 1).value != DW_UT_compile);
		dwarf_skip(&cursor, 1 + 4);
		for (int depth = read_entry(found, &cursor); depth > 0 && !cursor.has_failed;)
			depth += read_entry(found, &cursor);
		found->unit_end = dwarf_last_statement(&cursor);
	}
	found->can_grow &= !cursor.is_offset_unknown;
	found->unit_end_offset = cursor.offset - 1;
	return !cursor.has_failed;
}

static void add_list_range(struct dwarf_ranges *found, struct dwarf_cursor *cursor, struct dwarf_range range)
{
	if (range.kind == DWARF_LOCATION) {
		struct dwarf_field length =
			found->version >= 5 ? dwarf_read_leb(cursor) : dwarf_read(cursor, 2);

		range.payload = length.statement;
		cursor->has_failed |= !g_ascii_isdigit(length.text.start[0]);
		dwarf_skip(cursor, length.value);
	}
	range.last = dwarf_last_statement(cursor);
	g_array_append_val(found->ranges, range);
}

/* DWARF 4: two addresses, where 0 0 ends a list and -1 sets a base. */
static void read_old_list_item(struct dwarf_ranges *found, struct dwarf_cursor *cursor,
			       enum dwarf_range_kind kind)
{
	struct dwarf_field start = dwarf_read(cursor, 8), end = dwarf_read(cursor, 8);

	if (kind == DWARF_SCOPE)
		g_array_append_val(found->list_items, start.statement);
	if (start.text.length && !g_ascii_isdigit(start.text.start[0]) && start.text.start[0] != '-')
		add_list_range(found, cursor,
			       (struct dwarf_range){.kind = kind,
						    .first = start.statement,
						    .start = start.text,
						    .end = end.text});
}

/* 2.17.3 and 2.6.2. Location lists have one more code before the last three. */
static void read_list_item(struct dwarf_ranges *found, struct dwarf_cursor *cursor,
			   enum dwarf_range_kind kind)
{
	enum { END_OF_LIST, BASE_INDEX, START_INDEX_LENGTH = 3, OFFSET_PAIR, BASE, START_END, START_LENGTH };
	struct dwarf_field code = dwarf_read(cursor, 1);
	uint64_t meaning = kind == DWARF_LOCATION && code.value > OFFSET_PAIR
				   ? (code.value == BASE ? UINT64_MAX : code.value - 1)
				   : code.value;
	struct dwarf_range range = {.kind = kind, .first = code.statement};

	if (meaning == END_OF_LIST)
		return;
	cursor->has_failed |=
		meaning != BASE_INDEX && (meaning < START_INDEX_LENGTH || meaning > START_LENGTH);
	range.start = (meaning >= BASE ? dwarf_read(cursor, 8) : dwarf_read_leb(cursor)).text;
	if (meaning == BASE_INDEX || meaning == BASE)
		return;
	range.end = (meaning == START_END ? dwarf_read(cursor, 8) : dwarf_read_leb(cursor)).text;
	if (meaning == START_INDEX_LENGTH)
		range.start = dwarf_subtrahend(range.end);
	add_list_range(found, cursor, range);
}

static bool read_lists(struct dwarf_ranges *found, const struct asm_file *file, const char *section,
		       enum dwarf_range_kind kind)
{
	struct dwarf_cursor cursor = dwarf_open(file, section);

	for (int64_t next = 0; (next = dwarf_peek(&cursor));) {
		if (next == DWARF_LEB) {
			uint32_t view = dwarf_read_leb(&cursor).statement;

			g_array_append_val(found->views, view);
		} else if (found->version < 5) {
			read_old_list_item(found, &cursor, kind);
		} else if (next == 1) {
			read_list_item(found, &cursor, kind);
		} else {
			/* A unit's header, and its table of offsets (7.28). */
			dwarf_skip(&cursor, 4 + 2 + 1 + 1);
			dwarf_skip(&cursor, 4 * dwarf_read(&cursor, 4).value);
		}
	}
	return !cursor.has_failed;
}

/* 7.21 */
static bool read_aranges(struct dwarf_ranges *found, const struct asm_file *file)
{
	struct dwarf_cursor cursor = dwarf_open(file, ".debug_aranges");
	uint32_t unit_length = 0;

	for (int64_t next = 0; (next = dwarf_peek(&cursor));) {
		if (next == 4) {
			unit_length = dwarf_read(&cursor, 4).statement;
			dwarf_skip(&cursor, 2 + 4 + 1 + 1 + 4);
			continue;
		}
		struct dwarf_field start = dwarf_read(&cursor, 8), length = dwarf_read(&cursor, 8);
		struct dwarf_range range = {DWARF_ARANGE, start.statement, length.statement,
					    unit_length,  start.text,      length.text,
					    NULL};

		g_array_append_val(found->ranges, range);
	}
	return !cursor.has_failed;
}

/* The statement at which the list begins that `reference` names, by a label or by a number of bytes. */
static uint32_t find_list(const struct dwarf_ranges *found, GHashTable *labels, struct asm_text reference)
{
	enum { OLD_ITEM_BYTES = 16 };
	g_autofree char *name = asm_text_copy(reference);

	if (!g_str_has_prefix(name, RANGES_START "+"))
		return GPOINTER_TO_UINT(g_hash_table_lookup(labels, name));

	uint64_t item = strtoull(name + strlen(RANGES_START "+"), NULL, 0) / OLD_ITEM_BYTES;

	return item < found->list_items->len ? g_array_index(found->list_items, uint32_t, item) : 0;
}

static void find_split_starts(struct dwarf_ranges *found, const struct asm_file *file)
{
	g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (uint32_t i = 0; found->split_functions->len && i < file->statements->len; i++)
		if (asm_statement_at(file, i)->kind == ASM_LABEL &&
		    asm_text_starts(asm_name(file, asm_statement_at(file, i)), ".LLRL"))
			g_hash_table_insert(labels, asm_text_copy(asm_name(file, asm_statement_at(file, i))),
					    GUINT_TO_POINTER(i));
	FOR_EACH (struct dwarf_split_function, function, found->split_functions) {
		uint32_t list = find_list(found, labels, function->list);

		FOR_EACH (struct dwarf_range, range, found->ranges) {
			if (list && range->kind == DWARF_SCOPE && range->first >= list) {
				function->start = range->start;
				break;
			}
		}
	}
}

struct dwarf_ranges *dwarf_ranges_read(const struct asm_file *file)
{
	struct dwarf_ranges *found = g_new(struct dwarf_ranges, 1);

	*found = (struct dwarf_ranges){
		.ranges = g_array_new(FALSE, FALSE, sizeof(struct dwarf_range)),
		.views = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.view_names = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.callees = g_array_new(FALSE, FALSE, sizeof(struct dwarf_field)),
		.split_functions = g_array_new(FALSE, FALSE, sizeof(struct dwarf_split_function)),
		.list_offsets = g_array_new(FALSE, FALSE, sizeof(struct dwarf_field)),
		.list_items = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.abbreviations = g_hash_table_new_full(NULL, NULL, NULL, abbreviation_free)};
	if (!read_abbreviations(found, file) || !read_entries(found, file) || !read_aranges(found, file) ||
	    !read_lists(found, file, found->version >= 5 ? ".debug_rnglists" : ".debug_ranges",
			DWARF_SCOPE) ||
	    !read_lists(found, file, found->version >= 5 ? ".debug_loclists" : ".debug_loc",
			DWARF_LOCATION)) {
		g_array_set_size(found->ranges, 0);
		g_array_set_size(found->views, 0);
		g_array_set_size(found->view_names, 0);
		g_array_set_size(found->list_offsets, 0);
	}
	find_split_starts(found, file);
	return found;
}

void dwarf_ranges_free(struct dwarf_ranges *ranges)
{
	g_array_unref(ranges->ranges);
	g_array_unref(ranges->views);
	g_array_unref(ranges->view_names);
	g_array_unref(ranges->callees);
	g_array_unref(ranges->split_functions);
	g_array_unref(ranges->list_offsets);
	g_array_unref(ranges->list_items);
	g_hash_table_unref(ranges->abbreviations);
	g_free(ranges);
}

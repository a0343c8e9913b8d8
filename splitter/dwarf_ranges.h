/* Finds every address range in a file's debugging information, for DWARF 4 and 5 from gcc and clang. */
#pragma once

#include "splitter/dwarf_cursor.h"

/* A kind of debugging entry that has both DW_AT_low_pc and DW_AT_high_pc. */
struct dwarf_abbreviation {
	uint32_t low_name, high_name, high_form; /* statements */
	bool is_wide;                            /* its high_pc takes 8 bytes, not 4 */
	bool has_entry, is_unit, is_function;
	bool is_converted; /* to DW_AT_ranges; for the repair's use */
	GArray *forms;     /* of all its attributes */
	bool has_children;
	uint32_t high_index, callee_index, ranges_index; /* among the attributes, or UINT32_MAX */
};

enum dwarf_range_kind {
	DWARF_ENTRY,    /* low_pc and high_pc; the statement is high_pc's */
	DWARF_SCOPE,    /* in a range list */
	DWARF_LOCATION, /* in a location list */
	DWARF_ARANGE,   /* in .debug_aranges */
};

struct dwarf_range {
	enum dwarf_range_kind kind;
	uint32_t first, last; /* the statements that spell it */
	uint32_t payload;     /* a location's first statement after the addresses; an arange's unit length; an
				 entry's offset */
	struct asm_text start, end;
	struct dwarf_abbreviation *abbreviation;
};

/* A function that the compiler itself has split, so that its entry has a range list. */
struct dwarf_split_function {
	uint32_t offset; /* of its entry */
	struct asm_text list,
		start; /* the reference to the list, and where its first range starts; that may be empty */
};

struct dwarf_ranges {
	unsigned version;   /* 0 without debugging information */
	GArray *ranges;     /* struct dwarf_range */
	GArray *views;      /* the statements of gcc's lists of location views */
	GArray *view_names; /* the statements that name DW_AT_GNU_locviews in an abbreviation */
	GHashTable *abbreviations;
	GArray *callees; /* struct dwarf_field: each call site's reference to the function that it calls */
	GArray *split_functions;
	GArray *list_offsets; /* struct dwarf_field: references to a range list by a number of bytes */
	GArray *list_items;   /* uint32_t: the first statement of each item of .debug_ranges */

	/* Entries can be added if the file has one unit, whose offsets are known. */
	bool can_grow;
	uint32_t unit_length, unit_end, abbreviations_end; /* statements; the last two are closing zeros */
	uint64_t unit_end_offset, unused_code;
};

/* If any of it cannot be read, the result has no ranges. */
struct dwarf_ranges *dwarf_ranges_read(const struct asm_file *file);
void dwarf_ranges_free(struct dwarf_ranges *ranges);
DEFINE_OWNED(dwarf_ranges)

/* Clause 7.25 and 7.7.3. */
enum { DW_RLE_start_end = 6, DW_LLE_start_end = 7 };

/* What is subtracted in `END-START`; empty if nothing but a number is. */
struct asm_text dwarf_subtrahend(struct asm_text difference);

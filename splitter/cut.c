#include "splitter/cut.h"

#include "common/bytes.h"
#include "common/each.h"
#include "splitter/calls.h"
#include "splitter/dwarf_repair.h"
#include "splitter/slice_writer.h"
#include "syntax/asm_writer.h"

struct cutter {
	const struct asm_code *code;
	struct slicing **slicings; /* this and the next by section */
	struct frames **frames;
	char **replacements; /* by statement */
};

static void describe_slices(struct profile *profile, const struct slicing *slicing)
{
	const struct asm_function *function = slicing->function;
	uint32_t count = function->blocks->len;

	g_array_set_size(profile->slices_of_blocks, count);
	for (uint32_t rank = 0; rank < count; rank++) {
		uint32_t block = slicing->order[rank], slice = slicing->blocks[block].slice;

		g_array_index(profile->slices_of_blocks, uint32_t, block) = slice;
		if (slice < profile->slices->len)
			continue;
		g_autofree char *symbol = slice_symbol(slicing, slice);
		struct slice_origin origin = {text_intern(symbol),
					      (double)asm_block_at(function, block)->ordinal /
						      asm_block_at(function, count - 1)->ordinal};

		g_array_append_val(profile->slices, origin);
	}
}

static void bind_calls_in_place(struct cutter *cutter, const struct asm_function *function,
				const struct profile *profile, GHashTable *bound_symbols)
{
	for (uint32_t i = 0; i + 1 < function->blocks->len; i++)
		cutter->replacements[g_array_index(function->section->statements, uint32_t,
						   asm_block_at(function, i)->last)] =
			calls_bind(cutter->code, function, profile, i, bound_symbols);
}

static void choose_cuts(struct cutter *cutter, const struct cut_plan *plan)
{
	FOR_EACH_POINTER (struct profile, profile, plan->profiles) {
		const struct asm_label *entry = asm_code_find_function(cutter->code, profile->symbol);
		struct asm_function *function = entry ? entry->function : NULL;

		if (!function || function->shape != profile->shape || function->blocks->len < 2)
			continue;

		uint32_t section = function->section->index;

		if (!function->why_whole && !(cutter->frames[section] = frames_read(cutter->code, function)))
			function->why_whole = "it has exception tables or unusual unwind information";
		profile->why_whole = function->why_whole;
		if (!function->why_whole)
			describe_slices(profile,
					cutter->slicings[section] = slices_choose(function, profile));
		else
			bind_calls_in_place(cutter, function, profile, plan->bound_symbols);
	}
}

/* Copies the file without the code of the functions that are cut. */
static GString *write_remainder(const struct cutter *cutter, struct lines *lines)
{
	char *const *replacements = cutter->replacements;
	const struct asm_file *file = cutter->code->file;
	struct asm_writer writer = asm_writer_begin(file);

	for (uint32_t i = 0; i < file->statements->len; i++) {
		const struct asm_statement *statement = asm_statement_at(file, i);
		bool has_moved = cutter->slicings[statement->section] && !statement->switches_section &&
				 !asm_is_placeless(file, statement);

		if (has_moved || replacements[i] || (!lines && asm_is_debug(file, statement))) {
			asm_writer_drop(&writer, statement);
			if (replacements[i] && *replacements[i])
				g_string_append_printf(writer.text, "\n%s\n", replacements[i]);
		} else if (lines && asm_is_directive(file, statement, ".loc")) {
			asm_writer_copy_to(&writer, statement->end);
			lines_keep_flag(lines, writer.text, statement);
		}
	}
	return asm_writer_finish(&writer);
}

GString *cut_assembly(const struct asm_file *file, const struct cut_plan *plan,
		      const struct cut_options *options)
{
	OWNED(asm_code) code = asm_code_read(file);
	OWNED(dwarf_ranges) ranges = dwarf_ranges_read(file);
	OWNED(lines) lines = options->keeps_debug ? lines_read(code) : NULL;
	g_autofree struct slicing **slicings = g_new0(struct slicing *, file->sections->len);
	g_autofree struct frames **frames = g_new0(struct frames *, file->sections->len);
	g_autofree char **replacements = g_new0(char *, file->statements->len);
	g_autoptr(GString) appendix = g_string_new(NULL);
	struct cutter cutter = {code, slicings, frames, replacements};
	struct slice_options slice_options = {lines, plan->bound_symbols, options->keeps_entry_alignment};

	dwarf_pin_unrepairable(code, ranges);
	choose_cuts(&cutter, plan);
	if (lines)
		dwarf_repair(code, slicings, ranges, replacements, appendix);

	GString *text = write_remainder(&cutter, lines);

	for (guint section = 0; section < file->sections->len; section++) {
		if (slicings[section])
			slices_write(text, code, slicings[section], frames[section], &slice_options);
		g_clear_pointer(&slicings[section], slicing_free);
		g_clear_pointer(&frames[section], frames_free);
	}
	for (guint i = 0; i < file->statements->len; i++)
		g_free(replacements[i]);
	return g_string_append_len(text, appendix->str, (gssize)appendix->len);
}

#include "splitter/cut.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/unit.h"
#include "splitter/calls.h"
#include "splitter/dwarf_repair.h"
#include "splitter/rematch.h"
#include "splitter/slice_writer.h"
#include "syntax/asm_writer.h"

struct cutter {
	const struct asm_code *code;
	struct slicing **slicings; /* this and the next by section */
	struct frames **frames;
	char **replacements; /* by statement */
	GPtrArray *carried;  /* the profiles of changed functions, as they are now */
};

static void describe_slices(struct profile *profile, const struct slicing *slicing)
{
	const struct asm_function *function = slicing->function;
	uint32_t count = function->blocks->len;

	g_array_set_size(profile->slices, 0);
	for (uint32_t rank = 0; rank < count; rank++) {
		uint32_t block = slicing->order[rank], slice = slicing->blocks[block].slice;

		if (slice < profile->slices->len)
			continue;
		g_autofree char *symbol = slice_symbol(slicing, slice);
		struct block_heat heat = profile_heat(slicing->profile, block);
		struct slice_origin origin = {text_intern(symbol),
					      (double)asm_block_at(function, block)->ordinal /
						      asm_block_at(function, count - 1)->ordinal,
					      heat.tier == TIER_SERVING ? heat.count : 0};

		g_array_append_val(profile->slices, origin);
	}
}

/* A traced block that is gone, or has become one that never runs, counts as the block before it. */
static void assign_slices(const struct cutter *cutter, struct profile *profile, const struct slicing *slicing)
{
	g_autoptr(GArray) matches =
		profile->is_current ? NULL : rematch_blocks(cutter->code, slicing->function, profile);
	uint32_t count = profile->is_current ? slicing->function->blocks->len
			 : matches           ? matches->len
					     : 0,
		 slice = 0;

	describe_slices(profile, slicing);
	g_array_set_size(profile->slices_of_blocks, count);
	for (uint32_t site = 0; site < count; site++) {
		uint32_t block = matches ? g_array_index(matches, uint32_t, site) : site;

		if (block != ASM_NO_BLOCK && profile_heat(slicing->profile, block).count)
			slice = slicing->blocks[block].slice;
		g_array_index(profile->slices_of_blocks, uint32_t, site) =
			profile->is_current ? slicing->blocks[site].slice : slice;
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

static struct asm_function *find_function(const struct cutter *cutter, const struct profile *profile)
{
	const struct asm_label *entry = asm_code_find_function(cutter->code, profile->symbol);

	return entry && entry->function->blocks->len >= 2 ? entry->function : NULL;
}

static void cut_function(struct cutter *cutter, struct asm_function *function, struct profile *profile,
			 const struct cut_plan *plan)
{
	uint32_t section = function->section->index;
	g_autoptr(GArray) matches =
		profile->is_current ? NULL : rematch_blocks(cutter->code, function, profile);

	if (!profile->is_current && !matches)
		return;
	if (!function->why_whole && !(cutter->frames[section] = frames_read(cutter->code, function)))
		function->why_whole = "it has exception tables or unusual unwind information";
	profile->why_whole = function->why_whole;
	if (function->why_whole && profile->is_current)
		bind_calls_in_place(cutter, function, profile, plan->bound_symbols);
	if (function->why_whole)
		return;

	struct profile *used =
		matches ? profiles_add(cutter->carried, profile->object, profile->symbol, function->shape, "")
			: profile;

	if (matches)
		rematch_heat(function, profile, matches, used);
	cutter->slicings[section] = slices_choose(function, used);
}

/* A function is cut by the profile of its present shape, or failing that by the newest. */
static void choose_cuts(struct cutter *cutter, const struct cut_plan *plan)
{
	for (int pass = 0; pass < 2; pass++) {
		for (guint i = plan->profiles->len; i-- > 0;) {
			struct profile *profile = plan->profiles->pdata[i];
			struct asm_function *function = find_function(cutter, profile);

			profile->is_current = function && function->shape == profile->shape;
			if (!function || profile->is_current != (pass == 0))
				continue;
			if (!cutter->slicings[function->section->index])
				cut_function(cutter, function, profile, plan);
			if (cutter->slicings[function->section->index])
				assign_slices(cutter, profile, cutter->slicings[function->section->index]);
		}
	}
}

static bool is_data(struct asm_text name)
{
	return asm_text_is(name, ".byte") || asm_text_is(name, ".uleb128") || asm_text_is(name, ".long") ||
	       asm_text_is(name, ".quad") || asm_text_is(name, ".value") || asm_text_is(name, ".string");
}

/* Whether a statement has no bearing on the size of a function that cutting changes. */
static bool is_beside_measure(const struct cutter *cutter, const struct asm_statement *statement)
{
	const struct asm_file *file = cutter->code->file;
	const struct asm_function *function = cutter->code->by_section[statement->section];
	struct asm_text name = asm_name(file, statement);

	if (!function)
		return (is_data(name) && !statement->is_inline_asm) || asm_is_debug(file, statement);
	if (function->why_whole || statement->switches_section)
		return asm_is_debug(file, statement);
	if (statement->kind == ASM_LABEL)
		return asm_is_local_label(name) && !asm_code_find_label(cutter->code, name)->is_target;
	return statement->kind == ASM_INSTRUCTION || asm_text_is(name, ".loc") ||
	       !asm_is_placeless(file, statement);
}

static bool has_moved(const struct cutter *cutter, const struct asm_statement *statement)
{
	return cutter->slicings[statement->section] && !statement->switches_section &&
	       !asm_is_placeless(cutter->code->file, statement);
}

/* Copies the file without the code of the functions that are cut. */
static GString *write_remainder(const struct cutter *cutter, struct lines *lines)
{
	char *const *replacements = cutter->replacements;
	const struct asm_file *file = cutter->code->file;
	struct asm_writer writer = asm_writer_begin(file);

	for (uint32_t i = 0; i < file->statements->len; i++) {
		const struct asm_statement *statement = asm_statement_at(file, i);

		if (replacements[i] || (!lines && is_beside_measure(cutter, statement)) ||
		    has_moved(cutter, statement)) {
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
	g_autoptr(GPtrArray) carried = profiles_new();
	struct cutter cutter = {code, slicings, frames, replacements, carried};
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

static unsigned count_whole(const struct asm_code *code)
{
	unsigned count = 0;

	FOR_EACH_POINTER (struct asm_function, function, code->functions)
		count += function->why_whole != NULL;
	return count;
}

GString *cut_strip_assembly(const struct asm_file *file)
{
	OWNED(asm_code) code = asm_code_read(file);
	OWNED(dwarf_ranges) ranges = dwarf_ranges_read(file);
	unsigned whole_count = count_whole(code);

	dwarf_pin_unrepairable(code, ranges);
	if (count_whole(code) != whole_count)
		return NULL;

	struct asm_writer writer = asm_writer_begin(file);

	FOR_EACH (struct asm_statement, statement, file->statements)
		if (asm_is_debug(file, statement))
			asm_writer_drop(&writer, statement);
	return asm_writer_finish(&writer);
}

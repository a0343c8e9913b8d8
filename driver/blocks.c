#include "driver/blocks.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/cache.h"
#include "instrumenter/block_tracers.h"
#include "instrumenter/gates.h"
#include "splitter/cut.h"

void blocks_require_target(const struct toolchain *toolchain)
{
	if (!toolchain->is_x86_64)
		die("--grain block works on x86-64 alone, and '%s' builds for another architecture; use "
		    "--grain function",
		    toolchain->command->compiler);
}

static void keep_for_miner(struct compilation *work, GBytes *assembly)
{
	g_autofree char *path =
		cache_path(work->settings->state, work->record->assembly_key, BLOCKS_TO_MEASURE);
	OWNED(asm_file) file = path_exists(path) ? NULL : step_read_assembly(work, assembly);
	GString *text = file ? cut_strip_assembly(file) : NULL;
	g_autoptr(GBytes) stripped = text ? g_string_free_to_bytes(text) : g_bytes_ref(assembly);

	if (file)
		cache_put(work->settings->state, work->record->assembly_key, BLOCKS_TO_MEASURE, stripped,
			  g_variant_new_bytestring(""));
}

void blocks_remember(struct compilation *work, GBytes *assembly)
{
	struct object_record *record = work->record;
	g_autoptr(GPtrArray) assembler = step_options(work, ROLE_OPTION | ROLE_TARGET);
	g_autofree char *folder = g_get_current_dir();

	record->assembly_key = work->is_cacheable ? work->key
						  : hash_bytes(0, g_bytes_get_data(assembly, NULL),
							       g_bytes_get_size(assembly));
	keep_for_miner(work, assembly);
	/* The miner runs in another folder. */
	g_free(assembler->pdata[0]);
	assembler->pdata[0] = g_canonicalize_filename(work->toolchain->command->compiler, folder);
	arguments_add(assembler, "-I", folder, "-g0", NULL);
	g_strfreev(record->assembler);
	record->assembler = g_strdupv((char **)assembler->pdata);
}

static bool blocks_make_traced(struct compilation *work, GBytes *assembly)
{
	OWNED(asm_file) file = step_read_assembly(work, assembly);

	if (!file)
		return false;

	OWNED(asm_code) code = asm_code_read(file);
	struct object_record *record = work->record;
	g_autoptr(GString) text = block_tracers_insert(code, record->functions);

	record->id = hash_bytes(record->id, text->str, text->len);

	g_autofree char *gates = gates_define(record->id, record->functions);

	return step_run_assembler(work, g_string_append(text, gates), "-g0", work->object);
}

bool blocks_make_cut(struct compilation *work, GBytes *assembly, const struct cut_plan *plan,
		     bool keeps_debug)
{
	OWNED(asm_file) file = step_read_assembly(work, assembly);

	if (!file)
		return false;

	/* clang writes an alignment that the source asked for just as it writes its own. */
	struct cut_options options = {.keeps_debug = keeps_debug,
				      .keeps_entry_alignment = work->toolchain->is_clang};
	g_autoptr(GBytes) cut = g_string_free_to_bytes(cut_assembly(file, plan, &options));

	return step_assemble(work, cut, "", work->object);
}

bool blocks_make_object(struct compilation *work, GBytes *assembly)
{
	const struct build_settings *settings = work->settings;

	if (settings->grain == GRAIN_BLOCK && settings->tree == TREE_TRACED)
		return blocks_make_traced(work, assembly);

	OWNED(cut_plan) plan = settings->tree == TREE_OPTIMIZED
				       ? cut_plan_load(settings->state, TREE_PLAIN, work->record->name)
				       : NULL;

	return plan ? blocks_make_cut(work, assembly, plan, true)
		    : step_assemble(work, assembly, "", work->object);
}

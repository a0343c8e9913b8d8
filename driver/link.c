#include "driver/link.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/binding.h"
#include "driver/guests.h"
#include "driver/guide.h"
#include "driver/lto.h"
#include "driver/records.h"
#include "driver/tree.h"
#include "instrumenter/gates.h"
#include "stuffer/stuffer.h"

#include <stdio.h>
#include <unistd.h>

enum { SMALLEST_PAGE_BYTES = 4096 };

static const char STRIPS[] = "-s --strip-all -x --discard-all --retain-symbols-file=*";

struct link {
	const struct toolchain *toolchain;
	const char *output;
	const char *name;
	GPtrArray *before, *after; /* Slicer's arguments, around the user's */
	struct object *result;     /* NULL if the command wrote no ELF file */
	char *diagnostics;
};

/* Appends an argument, less any part of it that would remove symbols. Tells whether there was one. */
static bool add_unstripped(GPtrArray *arguments, const struct argument *argument)
{
	g_autoptr(GPtrArray) words = argument_linker_words(argument);
	bool strips = g_str_equal(argument->text, "-s");

	if (!words->len && !strips)
		arguments_add(arguments, argument->text, argument->value, NULL);
	FOR_EACH_POINTER (char, word, words) {
		if (option_matches(word, STRIPS))
			strips = true;
		else
			arguments_add(arguments, "-Xlinker", word, NULL);
	}
	return strips;
}

static int run_linker(struct link *link, bool keeps_symbols, bool *strips)
{
	const struct command *command = link->toolchain->command;
	g_autoptr(GPtrArray) arguments = toolchain_select(link->toolchain, 0);

	/* Otherwise gcc's partitions for LTO differ from link to link, and none is found in the cache. */
	arguments_add(arguments, link->toolchain->is_clang ? NULL : "-frandom-seed=1", NULL);
	arguments_add_all(arguments, link->before);
	FOR_EACH (struct argument, argument, command->arguments) {
		if (keeps_symbols)
			*strips |= add_unstripped(arguments, argument);
		else
			arguments_add(arguments, argument->text, argument->value, NULL);
	}
	arguments_add_all(arguments, link->after);
	g_clear_pointer(&link->diagnostics, g_free);
	return toolchain_run(arguments, &link->diagnostics);
}

/* Slicer reads the result's symbols, so a link that strips them is run twice. No address depends on that. */
static int link_and_read(struct link *link)
{
	bool strips = false;
	int status = run_linker(link, true, &strips);

	g_clear_pointer(&link->result, object_free);
	if (status == 0)
		link->result = object_read(link->output);
	return status == 0 && strips ? run_linker(link, false, NULL) : status;
}

/* `runtime` may be NULL. */
static int link_with_runtime(struct link *link, const char *runtime)
{
	g_autofree char *text = gates_close(link->name);
	g_autofree char *gates = toolchain_assemble_glue(link->toolchain, text);

	g_ptr_array_set_size(link->after, 0);
	arguments_add(link->after, "-x", "none", gates, runtime, NULL);
	if (link->toolchain->settings->tree == TREE_PROFILING)
		guide_add_runtime(link->toolchain, link->name, link->after);
	/* A static PIE relocates itself, and crashes on a dynamic thread-local symbol. */
	if (runtime && !command_find(link->toolchain->command, "-static-pie --static-pie"))
		arguments_add(link->after, "-Wl,--export-dynamic-symbol=slicer_arena",
			      "-Wl,--export-dynamic-symbol=slicer_thread", NULL);
	return link_and_read(link);
}

static enum linker identify_linker(const struct link *link);

static int link_traced(struct link *link)
{
	/* Refused now, a linker that cannot take an order wastes no training. */
	identify_linker(link);

	g_autofree char *channel =
		g_strdup_printf("-DSLICER_CHANNEL=\"%s\"", link->toolchain->settings->channel);
	g_autofree char *owner = g_strdup_printf("-DSLICER_OWNER=%uU", geteuid());
	g_autofree char *runtime = link->toolchain->settings->tree == TREE_TRACED
					   ? toolchain_runtime(link->toolchain, "tracer.c", channel, owner)
					   : NULL;
	int status = link_with_runtime(link, runtime);

	/* The runtime needs libc. A program that has none keeps its gates shut, and records nothing. */
	if (status != 0 && command_find(link->toolchain->command, "-nostdlib -nodefaultlibs -nolibc"))
		status = link_with_runtime(link, NULL);
	if (!link->result)
		return status;
	/* Anything else on the gates' pages would be shared between processes. */
	FOR_EACH (struct object_section, section, link->result->sections)
		if (g_str_equal(section->name, GATES_SECTION) &&
		    (section->address | section->size_bytes) % SMALLEST_PAGE_BYTES == 0)
			return status;
	path_remove(link->output);
	die("cannot trace '%s': its linker script leaves the section " GATES_SECTION " no pages of its own",
	    link->name);
}

static enum linker identify_linker(const struct link *link)
{
	const struct argument *choice = command_find(link->toolchain->command, "-fuse-ld=* --ld-path=*");
	g_autoptr(GPtrArray) arguments = toolchain_select(link->toolchain, ROLE_TARGET);
	g_autofree char *nowhere = scratch_path(".out");
	g_autofree char *version = NULL;
	g_autofree char *ignored = NULL;
	enum linker linker = LINKER_SCRIPTED;

	arguments_add(arguments, "-Wl,--version", "-o", nowhere, choice ? choice->text : NULL, NULL);
	process_run(arguments, NULL, &version, &ignored);
	if (!stuffer_identify_linker(version, &linker))
		die("the linker of '%s' (%.*s) cannot place code in a given order; link with GNU ld "
		    "(-fuse-ld=bfd), lld or gold",
		    link->name, (int)strcspn(version, "\n"), version);
	return linker;
}

/* Sizes are taken from this build's objects, in case a generated source came out differently this time. */
static void measure_order(GPtrArray *order, const char *state)
{
	g_autoptr(GHashTable) records =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)object_record_free);
	g_autoptr(GHashTable) by_section = g_hash_table_new(NULL, NULL);

	FOR_EACH_POINTER (struct unit, unit, order) {
		struct object_record *record =
			g_hash_table_contains(records, unit->object)
				? NULL
				: object_record_load(state, TREE_OPTIMIZED, hash_text(0, unit->object));

		if (record) {
			g_hash_table_insert(records, (void *)unit->object, record);
			FOR_EACH_POINTER (struct unit, built, record->units)
				g_hash_table_insert(by_section, (void *)built->section, built);
		}

		const struct unit *built = g_hash_table_lookup(by_section, unit->section);

		if (built) {
			unit->size_bytes = built->size_bytes;
			unit->align_bytes = built->align_bytes;
		}
	}
}

static int link_in_order(struct link *link, GPtrArray *order, uint32_t page_bytes, enum linker linker)
{
	const char *state = link->toolchain->settings->state;

	measure_order(order, state);
	stuffer_drop_unnameable(order, linker);
	units_place(order, page_bytes);

	g_autofree char *script = stuffer_write_script(order, page_bytes, linker);
	g_autofree char *script_name = g_strconcat(link->name, ".ld", NULL);
	g_autofree char *script_path =
		g_build_filename(state, "records", tree_names[TREE_OPTIMIZED], "scripts", script_name, NULL);
	g_autofree char *padding = stuffer_write_padding(order, page_bytes);
	g_autofree char *padding_path = toolchain_assemble_glue(link->toolchain, padding);

	file_write_text(script_path, script);
	g_ptr_array_set_size(link->before, 0);
	g_ptr_array_set_size(link->after, 0);
	/* Behind a script of the build's own, ours would fail or be ignored. */
	arguments_add(link->before, "-Xlinker", stuffer_script_option(linker), "-Xlinker", script_path, NULL);
	arguments_add(link->after, "-x", "none", padding_path, NULL);
	return link_and_read(link);
}

static int link_optimized(struct link *link, GPtrArray *order, uint32_t page_bytes)
{
	enum linker linker = identify_linker(link);
	g_autoptr(GError) error = NULL;
	int status = link_in_order(link, order, page_bytes, linker);

	if (!link->result || stuffer_check(order, page_bytes, link->result, NULL))
		return status;
	stuffer_drop_unlinked(order, link->result);
	status = link_in_order(link, order, page_bytes, linker);
	if (!link->result || stuffer_check(order, page_bytes, link->result, &error))
		return status;
	path_remove(link->output);
	die("the linker did not keep the layout of '%s': %s", link->name, error->message);
}

static int link_file(const struct toolchain *toolchain, const char *output, const char *name)
{
	const struct build_settings *settings = toolchain->settings;

	g_autoptr(GPtrArray) before = arguments_new();
	g_autoptr(GPtrArray) after = arguments_new();
	struct link link = {
		.toolchain = toolchain, .output = output, .name = name, .before = before, .after = after};
	uint32_t page_bytes = 0;
	g_autoptr(GPtrArray) order = settings->tree == TREE_OPTIMIZED && !settings->ignores_plans
					     ? plan_load(&page_bytes, settings->state, name)
					     : NULL;
	int status = 0;

	FOR_EACH (struct argument, argument, toolchain->command->arguments)
		if (argument->role == ROLE_INPUT && tree_is_stale_output(argument->text))
			die("the build would reuse '%s', left by an earlier build in the source; begin "
			    "--build with "
			    "the step that removes it, such as 'make distclean'",
			    argument->text);
	if (settings->tree == TREE_TRACED || settings->tree == TREE_PROFILING)
		status = link_traced(&link);
	else
		status = order ? link_optimized(&link, order, page_bytes) : link_and_read(&link);
	fputs(link.diagnostics, stderr);
	g_free(link.diagnostics);
	if (link.result && !g_path_is_absolute(name)) {
		if (settings->tree == TREE_PLAIN)
			guests_record(toolchain);
		binding_mark_certain(link.result, toolchain->command);
		link_record_save(link.result, settings->state, settings->tree, name);
	}
	g_clear_pointer(&link.result, object_free);
	return status;
}

int link_run(const struct toolchain *toolchain)
{
	const char *output = toolchain->command->output ? toolchain->command->output : "a.out";
	g_autofree char *name = build_settings_name(toolchain->settings, output);
	struct command command = *toolchain->command;
	struct toolchain native = *toolchain;

	if (command_links_partially(&command)) {
		g_autoptr(GPtrArray) arguments = toolchain_select(toolchain, ROLES_ALL);

		return toolchain_run(arguments, NULL);
	}
	if (!toolchain->is_clang) {
		lto_watch_link(toolchain->settings, name);
		return link_file(toolchain, output, name);
	}

	g_autoptr(GArray) arguments = lto_replace_bitcode(toolchain, name);

	command.arguments = arguments;
	native.command = &command;
	return link_file(&native, output, name);
}

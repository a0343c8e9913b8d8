#include "driver/guests.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/process.h"
#include "driver/records.h"

/* A member's name goes into a linker script. */
#define SAFE_NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-"

static void add_member(const char *name, const struct object *member, void *units)
{
	const struct object_symbol *first = NULL;
	g_autoptr(GString) names = g_string_new(NULL);

	FOR_EACH (struct object_symbol, symbol, member->symbols) {
		first = first || symbol->address || *symbol->source ? first : symbol;
		g_string_append_printf(names, "%s%s", names->len ? " " : "", symbol->name);
	}
	FOR_EACH (struct object_section, section, member->sections) {
		if (!first || !g_str_equal(section->name, ".text") || name[strspn(name, SAFE_NAME_BYTES)])
			continue;
		struct unit unit = {.object = text_intern(GUEST_ARCHIVE),
				    .symbol = first->name,
				    .section = text_intern(name),
				    .names = text_intern(names->str),
				    .references = "",
				    .size_bytes = section->size_bytes,
				    .align_bytes = section->align_bytes};

		g_ptr_array_add(units, g_memdup2(&unit, sizeof unit));
	}
}

void guests_record(const struct toolchain *toolchain)
{
	OWNED(object_record) record = object_record_new(GUEST_ARCHIVE, "");
	OWNED(object_record) present = guest_record_load(toolchain->settings->state);
	g_autoptr(GPtrArray) arguments = toolchain_select(toolchain, ROLE_TARGET);
	g_autofree char *path = NULL;

	arguments_add(arguments, "-print-libgcc-file-name", NULL);
	if (present || process_run(arguments, NULL, &path, NULL) != 0)
		return;
	if (g_str_has_suffix(g_strchomp(path), "/" GUEST_ARCHIVE))
		archive_read(path, add_member, record->units);
	guest_record_save(record, toolchain->settings->state);
}

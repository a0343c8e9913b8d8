#include "driver/records.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"

#include <inttypes.h>

/* Names are byte strings ("ay") because paths and symbols need not be UTF-8. */
#define UNITS_TYPE "a(ayayayayayttuuu)"
#define UNIT_FORMAT "(^&ay^&ay^&ay^&ay^&ayttuuu)"
#define FUNCTIONS_TYPE "a(ayaytu)"
#define FUNCTION_FORMAT "(^ay^aytu)"
#define OBJECT_TYPE "(ayayaybttaay" UNITS_TYPE FUNCTIONS_TYPE ")"
#define OBJECT_FORMAT "(^&ay^&ay^&aybtt^aay@" UNITS_TYPE "@" FUNCTIONS_TYPE ")"
#define SYMBOLS_TYPE "a(ayayt)"
#define SYMBOL_FORMAT "(^&ay^&ayt)"
#define IMPORTS_TYPE "a(aybb)"
#define LINK_TYPE "(" SYMBOLS_TYPE IMPORTS_TYPE ")"
#define PROFILES_TYPE "a(ayaytataayau)"
#define CUT_PLAN_TYPE "(" PROFILES_TYPE "aay)"
#define PLAN_TYPE "(u" UNITS_TYPE ")"
#define PLAN_FORMAT "(u@" UNITS_TYPE ")"

#define INTERN(field) ((field) = text_intern(field))

char *record_folder(const char *state, enum tree tree, const char *kind)
{
	return g_build_filename(state, "records", tree_names[tree], kind, NULL);
}

char *record_path(const char *state, enum tree tree, const char *kind, uint64_t id)
{
	g_autofree char *folder = record_folder(state, tree, kind);

	return g_strdup_printf("%s/%016" PRIx64, folder, id);
}

static GPtrArray *record_paths(const char *state, enum tree tree, const char *kind)
{
	g_autofree char *folder = record_folder(state, tree, kind);

	return folder_list(folder);
}

static GVariant *units_pack(const GPtrArray *units)
{
	GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(UNITS_TYPE));

	FOR_EACH_POINTER (struct unit, unit, units)
		g_variant_builder_add(&list, UNIT_FORMAT, unit->object, unit->symbol, unit->section,
				      unit->names, unit->references, unit->shape, unit->size_bytes,
				      unit->align_bytes, unit->tier, unit->group);
	return g_variant_builder_end(&list);
}

static void units_unpack(GVariant *list, GPtrArray *units)
{
	for (size_t i = 0; i < g_variant_n_children(list); i++) {
		struct unit *unit = g_new0(struct unit, 1);

		g_variant_get_child(list, i, UNIT_FORMAT, &unit->object, &unit->symbol, &unit->section,
				    &unit->names, &unit->references, &unit->shape, &unit->size_bytes,
				    &unit->align_bytes, &unit->tier, &unit->group);
		INTERN(unit->object), INTERN(unit->symbol), INTERN(unit->section);
		INTERN(unit->names), INTERN(unit->references);
		g_ptr_array_add(units, unit);
	}
}

struct object_record *object_record_new(const char *name, const char *source)
{
	struct object_record *record = g_new(struct object_record, 1);

	*record = (struct object_record){
		.name = text_intern(name),
		.source = text_intern(source),
		.problem = "",
		.units = units_new(),
		.functions = traced_functions_new(),
		.id = hash_text(0, name),
		.assembler = g_new0(char *, 1),
	};
	return record;
}

void object_record_free(struct object_record *record)
{
	g_ptr_array_unref(record->units);
	g_array_unref(record->functions);
	g_strfreev(record->assembler);
	g_free(record);
}

void object_record_blame(struct object_record *record, const char *source, const GError *error)
{
	const char *cause = error ? error->message : "it does not compile with -ffunction-sections";
	/* A cause with a line number usually starts with the file's name. */
	g_autofree char *problem =
		g_str_has_prefix(cause, source) ? g_strdup(cause) : g_strconcat(source, ": ", cause, NULL);

	record->problem = text_intern(problem);
}

GVariant *object_record_pack(const struct object_record *record)
{
	GVariantBuilder functions = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(FUNCTIONS_TYPE));

	FOR_EACH (struct traced_function, function, record->functions)
		g_variant_builder_add(&functions, FUNCTION_FORMAT, function->symbol, function->callees,
				      function->shape, function->site_count);
	return g_variant_new(OBJECT_FORMAT, record->name, record->source, record->problem, record->is_lto,
			     record->id, record->assembly_key, record->assembler, units_pack(record->units),
			     g_variant_builder_end(&functions));
}

struct object_record *object_record_unpack(GVariant *value)
{
	struct object_record *record = object_record_new("", "");
	g_autoptr(GVariant) units = NULL;
	g_autoptr(GVariant) functions = NULL;
	gboolean is_lto = FALSE;

	g_strfreev(record->assembler);
	g_variant_get(value, OBJECT_FORMAT, &record->name, &record->source, &record->problem, &is_lto,
		      &record->id, &record->assembly_key, &record->assembler, &units, &functions);
	INTERN(record->name), INTERN(record->source), INTERN(record->problem);
	record->is_lto = is_lto;
	units_unpack(units, record->units);
	for (size_t i = 0; i < g_variant_n_children(functions); i++) {
		struct traced_function function;

		g_variant_get_child(functions, i, FUNCTION_FORMAT, &function.symbol, &function.callees,
				    &function.shape, &function.site_count);
		g_array_append_val(record->functions, function);
	}
	return record;
}

void object_record_save(const struct object_record *record, const char *state, enum tree tree)
{
	g_autofree char *path = record_path(state, tree, "objects", record->id);

	file_write_variant(path, object_record_pack(record));
}

static struct object_record *object_record_read(const char *path)
{
	g_autoptr(GVariant) value = file_read_variant(path, OBJECT_TYPE);

	return value ? object_record_unpack(value) : NULL;
}

struct object_record *object_record_load(const char *state, enum tree tree, uint64_t id)
{
	g_autofree char *path = record_path(state, tree, "objects", id);

	return object_record_read(path);
}

void guest_record_save(const struct object_record *record, const char *state)
{
	g_autofree char *path = record_folder(state, TREE_PLAIN, "guests");

	file_write_variant(path, object_record_pack(record));
}

struct object_record *guest_record_load(const char *state)
{
	g_autofree char *path = record_folder(state, TREE_PLAIN, "guests");

	return object_record_read(path);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(struct object_record *const *)a)->name, (*(struct object_record *const *)b)->name);
}

GPtrArray *object_records_load(const char *state, enum tree tree)
{
	GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)object_record_free);
	g_autoptr(GPtrArray) paths = record_paths(state, tree, "objects");

	FOR_EACH_POINTER (char, path, paths)
		g_ptr_array_add(records, object_record_read(path));
	g_ptr_array_sort(records, compare_names);
	return records;
}

unsigned object_records_count(const char *state, enum tree tree)
{
	g_autoptr(GPtrArray) paths = record_paths(state, tree, "objects");

	return paths->len;
}

void link_record_save(const struct object *file, const char *state, enum tree tree, const char *name)
{
	g_autofree char *path = record_path(state, tree, "links", hash_text(0, name));
	GVariantBuilder symbols = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SYMBOLS_TYPE));
	GVariantBuilder imports = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(IMPORTS_TYPE));

	FOR_EACH (struct object_symbol, symbol, file->symbols)
		g_variant_builder_add(&symbols, SYMBOL_FORMAT, symbol->name, symbol->source, symbol->address);
	FOR_EACH (struct object_import, import, file->imports)
		g_variant_builder_add(&imports, "(^aybb)", import->name, import->is_certain,
				      import->has_resolver);
	file_write_variant(path, g_variant_new(LINK_TYPE, &symbols, &imports));
}

static struct object *link_record_read(const char *path)
{
	g_autoptr(GVariant) value = file_read_variant(path, LINK_TYPE);
	g_autoptr(GVariantIter) symbols = NULL;
	g_autoptr(GVariantIter) imports = NULL;
	gboolean is_certain = FALSE, has_resolver = FALSE;

	if (!value)
		return NULL;

	struct object *file = object_new();

	g_variant_get(value, LINK_TYPE, &symbols, &imports);
	for (struct object_symbol symbol;
	     g_variant_iter_next(symbols, SYMBOL_FORMAT, &symbol.name, &symbol.source, &symbol.address);) {
		INTERN(symbol.name), INTERN(symbol.source);
		g_array_append_val(file->symbols, symbol);
	}
	for (const char *name = NULL;
	     g_variant_iter_next(imports, "(^&aybb)", &name, &is_certain, &has_resolver);)
		g_array_append_vals(file->imports,
				    &(struct object_import){.name = text_intern(name),
							    .has_resolver = has_resolver,
							    .is_certain = is_certain},
				    1);
	return file;
}

struct object *link_record_load(const char *state, enum tree tree, const char *name)
{
	g_autofree char *path = record_path(state, tree, "links", hash_text(0, name));

	return link_record_read(path);
}

GPtrArray *link_records_load(const char *state, enum tree tree)
{
	GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)object_free);
	g_autoptr(GPtrArray) paths = record_paths(state, tree, "links");

	FOR_EACH_POINTER (char, path, paths)
		g_ptr_array_add(files, link_record_read(path));
	return files;
}

unsigned link_records_count(const char *state, enum tree tree)
{
	g_autoptr(GPtrArray) paths = record_paths(state, tree, "links");

	return paths->len;
}

/* Plans are made from the plain tree's units, so they are kept and dropped with its records. */
void plan_save(const GPtrArray *order, uint32_t page_bytes, const char *state, const char *name)
{
	g_autofree char *path = record_path(state, TREE_PLAIN, "plans", hash_text(0, name));

	file_write_variant(path, g_variant_new(PLAN_FORMAT, page_bytes, units_pack(order)));
}

GPtrArray *plan_load(uint32_t *page_bytes, const char *state, const char *name)
{
	g_autofree char *path = record_path(state, TREE_PLAIN, "plans", hash_text(0, name));
	g_autoptr(GVariant) plan = file_read_variant(path, PLAN_TYPE);
	g_autoptr(GVariant) units = NULL;

	if (!plan)
		return NULL;

	GPtrArray *order = units_new();

	g_variant_get(plan, PLAN_FORMAT, page_bytes, &units);
	units_unpack(units, order);
	return order;
}

#define CUT_PLANS "plans/objects"

enum { HEAT_WORDS = sizeof(struct block_heat) / sizeof(uint64_t) };

static GVariant *profile_pack(const struct profile *profile)
{
	GVariantBuilder slices = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);

	FOR_EACH (struct slice_origin, slice, profile->slices)
		g_variant_builder_add(&slices, "^ay", slice->symbol);
	return g_variant_new("(^ay^ayt@ataay@au)", profile->symbol, profile->marks, profile->shape,
			     g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, profile->blocks->data,
						       profile->blocks->len * HEAT_WORDS, sizeof(uint64_t)),
			     &slices,
			     g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, profile->slices_of_blocks->data,
						       profile->slices_of_blocks->len, sizeof(uint32_t)));
}

static void profile_unpack(GVariant *value, const char *object, GPtrArray *profiles)
{
	const char *symbol = NULL, *marks = NULL;
	uint64_t shape = 0;
	g_autoptr(GVariant) heat = NULL;
	g_autoptr(GVariant) slices_of_blocks = NULL;
	g_autofree const char **slices = NULL;

	g_variant_get(value, "(^&ay^&ayt@at^a&ay@au)", &symbol, &marks, &shape, &heat, &slices,
		      &slices_of_blocks);

	struct profile *profile = profiles_add(profiles, object, symbol, shape, marks);

	g_array_append_vals(profile->blocks, g_variant_get_data(heat),
			    g_variant_n_children(heat) / HEAT_WORDS);
	g_array_append_vals(profile->slices_of_blocks, g_variant_get_data(slices_of_blocks),
			    g_variant_n_children(slices_of_blocks));
	for (const char **slice = slices; *slice; slice++)
		g_array_append_vals(profile->slices, &(struct slice_origin){.symbol = text_intern(*slice)},
				    1);
}

void cut_plan_save(const struct cut_plan *plan, const char *state, const char *name)
{
	g_autofree char *path = record_path(state, TREE_PLAIN, CUT_PLANS, hash_text(0, name));
	GVariantBuilder profiles = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PROFILES_TYPE));
	g_autofree void **bound = g_hash_table_get_keys_as_array(plan->bound_symbols, NULL);

	FOR_EACH_POINTER (struct profile, profile, plan->profiles)
		g_variant_builder_add_value(&profiles, profile_pack(profile));
	file_write_variant(path, g_variant_new("(" PROFILES_TYPE "^aay)", &profiles, bound));
}

struct cut_plan *cut_plan_load(const char *state, enum tree tree, const char *name)
{
	g_autofree char *path = record_path(state, tree, CUT_PLANS, hash_text(0, name));
	g_autoptr(GVariant) value = file_read_variant(path, CUT_PLAN_TYPE);
	g_autoptr(GVariantIter) profiles = NULL;
	g_auto(GStrv) bound = NULL;

	if (!value)
		return NULL;

	struct cut_plan *plan = cut_plan_new(profiles_new());

	g_variant_get(value, "(" PROFILES_TYPE "^aay)", &profiles, &bound);
	for (GVariant *profile = NULL; (profile = g_variant_iter_next_value(profiles));
	     g_variant_unref(profile))
		profile_unpack(profile, name, plan->profiles);
	for (char **each = bound; *each; each++)
		g_hash_table_add(plan->bound_symbols, (void *)text_intern(*each));
	return plan;
}

uint64_t cut_plan_hash(const char *state, const char *name)
{
	g_autofree char *path = record_path(state, TREE_PLAIN, CUT_PLANS, hash_text(0, name));
	g_autoptr(GBytes) bytes = file_read(path);

	return bytes ? hash_bytes(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : 0;
}

bool cut_plan_exists(const char *state, uint64_t object_id)
{
	g_autofree char *path = record_path(state, TREE_PLAIN, CUT_PLANS, object_id);

	return path_exists(path);
}

void cut_plans_keep(const char *state)
{
	g_autoptr(GPtrArray) paths = record_paths(state, TREE_PLAIN, CUT_PLANS);
	g_autofree char *folder = record_folder(state, TREE_OPTIMIZED, CUT_PLANS);

	FOR_EACH_POINTER (char, path, paths) {
		g_autofree char *copy = g_build_filename(folder, strrchr(path, '/'), NULL);
		g_autoptr(GBytes) plan = file_read(path);

		file_write_bytes(copy, plan);
	}
}

void plans_remove(const char *state)
{
	g_autofree char *folder = record_folder(state, TREE_PLAIN, "plans");

	path_remove(folder);
}

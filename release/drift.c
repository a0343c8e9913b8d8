/* A file that was linked with the layout is judged by address, which is exact and needs no symbol. Any other,
 * such as a plain build or last week's, is judged by the names of its functions. */
#include "release/drift.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/layout.h"
#include "driver/project.h"
#include "stuffer/stuffer.h"

#include <inttypes.h>
#include <string.h>

enum {
	LEAST_SAMPLES = 20,
	UNNAMED_BYTES = 256, /* code without symbols is reported in pieces of this size */
};

/* What one file's samples are judged by. */
struct judge {
	const struct object *object;
	const struct layout *layout;          /* NULL if training never reached the file */
	const struct object_section *section; /* the layout's, if the file was linked with it */
	GHashTable *serving;                  /* the functions that have a serving unit */
};

static const struct layout *find_namesake(const struct code_file *file, const GPtrArray *layouts)
{
	FOR_EACH_POINTER (struct layout, layout, layouts)
		if (g_str_equal(path_name(layout->file), path_name(file->path)))
			return layout;
	return NULL;
}

bool code_file_is_own(const struct code_file *file, const GPtrArray *layouts)
{
	const char *name = path_name(file->path);

	return file->is_program || find_namesake(file, layouts) ||
	       (file->object && object_find_section(file->object, LAYOUT_SECTION)) ||
	       (g_str_has_suffix(name, ".so") && !g_str_has_prefix(name, "lib") &&
		!g_str_has_prefix(name, "ld-"));
}

/* The layout's section, if `object` was linked with this very layout. */
static const struct object_section *find_layout_section(const struct object *object,
							const struct layout *layout)
{
	const struct object_section *section = object_find_section(object, LAYOUT_SECTION);
	const struct unit *last = layout->units->len ? layout->units->pdata[layout->units->len - 1] : NULL;

	if (!section || !last || section->size_bytes != last->offset + last->size_bytes)
		return NULL;
	return !object->symbols->len || stuffer_check(layout->units, 1, object, NULL) ? section : NULL;
}

static bool has_most_functions(const struct object *object, const struct layout *layout)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	guint found_count = 0;

	FOR_EACH (struct object_symbol, symbol, object->symbols)
		g_hash_table_add(names, (void *)symbol_function(symbol->name));
	FOR_EACH_POINTER (struct unit, unit, layout->units)
		found_count += g_hash_table_contains(names, symbol_function(unit->symbol));
	/* Any two programs have main() in common, and may share a few more names. */
	return found_count > 1 && found_count * 4 > layout->units->len * 3;
}

static bool have_same_sections(const struct object *left, const struct object *right)
{
	FOR_EACH (struct object_section, section, left->sections) {
		const struct object_section *twin = object_find_section(right, section->name);

		if (!twin || twin->address != section->address || twin->size_bytes != section->size_bytes)
			return false;
	}
	return true;
}

/* Installing often strips a file, while the built one keeps its symbols. */
static void borrow_symbols(struct object *object, const GPtrArray *layouts, enum tree tree)
{
	FOR_EACH_POINTER (struct layout, layout, layouts) {
		if (object->symbols->len)
			return;

		g_autofree char *path = g_build_filename(STATE_FOLDER, tree_names[tree], layout->file, NULL);
		OWNED(object) built = object_read(path);

		if (built && have_same_sections(object, built))
			g_array_append_vals(object->symbols, built->symbols->data, built->symbols->len);
	}
}

/* Files are also renamed as they are installed, as httpd is to apache2. */
static const struct layout *find_layout(const struct code_file *file, const GPtrArray *layouts)
{
	const struct layout *namesake = find_namesake(file, layouts);

	if (namesake)
		return namesake;
	FOR_EACH_POINTER (struct layout, layout, layouts)
		if (find_layout_section(file->object, layout) || has_most_functions(file->object, layout))
			return layout;
	return NULL;
}

static const struct unit *find_unit(const struct judge *judge, uint64_t address)
{
	if (judge->section)
		FOR_EACH_POINTER (struct unit, unit, judge->layout->units)
			if (address - (judge->section->address + unit->offset) < unit->size_bytes)
				return unit;
	return NULL;
}

static bool is_serving_symbol(const struct judge *judge, const char *symbol)
{
	return g_hash_table_contains(judge->serving, symbol_function(symbol)) &&
	       !g_str_has_suffix(symbol, ".slice.rest");
}

/* The nearest symbol at or below `address`; of several names for one place, a serving one. */
static const char *find_symbol(const struct judge *judge, uint64_t address)
{
	const struct object_symbol *best = NULL;

	FOR_EACH (struct object_symbol, symbol, judge->object->symbols)
		if (symbol->address <= address &&
		    (!best || symbol->address > best->address ||
		     (symbol->address == best->address && is_serving_symbol(judge, symbol->name))))
			best = symbol;
	return best ? best->name : NULL;
}

/* The function at a file offset, or NULL if that is serving code or the linker's, which no layout moves. */
static const char *name_stray(const struct judge *judge, uint64_t offset)
{
	const struct object_section *section = NULL;

	FOR_EACH (struct object_section, candidate, judge->object->sections)
		if (candidate->file_offset && offset - candidate->file_offset < candidate->size_bytes)
			section = candidate;
	if (!section || strstr(section->name, "plt"))
		return NULL;

	uint64_t address = section->address + offset - section->file_offset;
	const struct unit *unit = find_unit(judge, address);

	if (unit)
		return unit->tier == TIER_SERVING ? NULL : symbol_function(unit->symbol);

	const char *symbol = find_symbol(judge, address);

	if (symbol)
		return !judge->section && is_serving_symbol(judge, symbol) ? NULL : symbol_function(symbol);

	g_autofree char *place = g_strdup_printf("0x%" PRIx64, address / UNNAMED_BYTES * UNNAMED_BYTES);

	return text_intern(place);
}

static void count_stray(struct drift *drift, struct stray stray)
{
	drift->outside_count += stray.sample_count;
	FOR_EACH (struct stray, known, drift->strays) {
		if (known->function == stray.function && known->path == stray.path) {
			known->sample_count += stray.sample_count;
			return;
		}
	}
	g_array_append_val(drift->strays, stray);
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Each distinct offset is looked up once. */
static void count_samples(struct drift *drift, const struct judge *judge, struct code_file *file)
{
	g_array_sort(file->offsets, compare_offsets);

	const uint64_t *offsets = (const void *)file->offsets->data;

	for (guint first = 0, end = 0; first < file->offsets->len; first = end) {
		const char *function = name_stray(judge, offsets[first]);

		while (end < file->offsets->len && offsets[end] == offsets[first])
			end++;
		if (function)
			count_stray(drift, (struct stray){function, file->path, end - first});
	}
	drift->sample_count += file->offsets->len;
}

static void give_up(struct drift *drift, const struct code_file *file, const char *problem)
{
	g_autofree char *reason = g_strdup_printf("'%s' %s", file->path, problem);

	drift->why_unknown = text_intern(reason);
}

/* Returns whether the file has a layout. */
static bool judge_file(struct drift *drift, struct code_file *file, const GPtrArray *layouts)
{
	borrow_symbols(file->object, layouts, TREE_OPTIMIZED);
	borrow_symbols(file->object, layouts, TREE_PLAIN);

	g_autoptr(GHashTable) serving = g_hash_table_new(NULL, NULL);
	struct judge judge = {file->object, find_layout(file, layouts), NULL, serving};

	if (judge.layout) {
		judge.section = find_layout_section(file->object, judge.layout);
		FOR_EACH_POINTER (struct unit, unit, judge.layout->units)
			if (unit->tier == TIER_SERVING)
				g_hash_table_add(serving, (void *)symbol_function(unit->symbol));
	}
	if (!judge.section && !file->object->symbols->len && (judge.layout || file->is_program))
		give_up(drift, file, "is stripped, and was not linked with this layout");
	count_samples(drift, &judge, file);
	return judge.layout;
}

static int compare_strays(const void *left, const void *right)
{
	const struct stray *a = left, *b = right;

	return a->sample_count != b->sample_count ? COMPARE(b->sample_count, a->sample_count)
						  : strcmp(a->function, b->function);
}

struct drift *drift_measure(struct code_map *map, const GPtrArray *layouts)
{
	struct drift *drift = g_new0(struct drift, 1);
	bool has_layout = false;

	drift->strays = g_array_new(FALSE, FALSE, sizeof(struct stray));
	if (!layouts->len) {
		drift->why_unknown = "there is no layout";
		return drift;
	}
	FOR_EACH_POINTER (struct code_file, file, map->files) {
		if (!code_file_is_own(file, layouts) || (!file->offsets->len && !file->is_program))
			continue;
		if (file->object)
			has_layout |= judge_file(drift, file, layouts);
		else
			give_up(drift, file, "cannot be read as the server has it; run as root");
	}
	g_array_sort(drift->strays, compare_strays);
	if (!drift->why_unknown && drift->sample_count < LEAST_SAMPLES)
		drift->why_unknown = "the server hardly ran its own code; watch for longer, or under load";
	if (!drift->why_unknown && !has_layout)
		drift->why_unknown = "the layout is another program's";
	return drift;
}

void drift_free(struct drift *drift)
{
	g_array_unref(drift->strays);
	g_free(drift);
}

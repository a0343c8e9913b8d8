#include "release/code_map.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DELETED_MARK " (deleted)"

/* An executable mapping. */
struct mapping {
	uint64_t start, end, offset;
	const char *name; /* interned; as the kernel gives it, so a path only if it starts with a slash */
	const char *key;  /* interned; the device and inode, which tell a file from its replacement */
};

/* Empty if the process has ended. */
static GArray *read_mappings(pid_t process)
{
	GArray *mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
	g_autoptr(GBytes) bytes = file_read(path);
	g_auto(GStrv) lines = g_strsplit(bytes ? g_bytes_get_data(bytes, NULL) : "", "\n", -1);

	for (char **line = lines; *line; line++) {
		struct mapping mapping = {0};
		int key_start = 0, key_end = 0;

		if (sscanf(*line, "%" SCNx64 "-%" SCNx64 " %*c%*cx%*c %" SCNx64 " %n%*s %*s%n",
			   &mapping.start, &mapping.end, &mapping.offset, &key_start, &key_end) != 3)
			continue;
		mapping.name = text_intern(g_strchug(*line + key_end));
		(*line)[key_end] = '\0';
		mapping.key = text_intern(*line + key_start);
		g_array_append_val(mappings, mapping);
	}
	return mappings;
}

static bool is_program_of(const struct mapping *mapping, pid_t process)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", process);
	g_autofree char *program = g_file_read_link(link, NULL);

	return g_strcmp0(program, mapping->name) == 0;
}

/* The links in /proc still lead to a file that was replaced, but only root may follow a library's. */
static struct object *read_mapped_object(const struct mapping *mapping, pid_t process)
{
	g_autofree char *link = is_program_of(mapping, process)
					? g_strdup_printf("/proc/%d/exe", process)
					: g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, process,
							  mapping->start, mapping->end);
	struct object *object = object_read(link);

	return object ? object : object_read(mapping->name);
}

static struct code_file *find_file(struct code_map *map, const struct mapping *mapping, pid_t process)
{
	struct code_file *file = g_hash_table_lookup(map->files_by_key, mapping->key);

	if (file)
		return file;

	bool is_replaced = g_str_has_suffix(mapping->name, DELETED_MARK);
	g_autofree char *path =
		g_strndup(mapping->name, strlen(mapping->name) - (is_replaced ? strlen(DELETED_MARK) : 0));

	file = g_new(struct code_file, 1);
	*file = (struct code_file){text_intern(path),
				   mapping->name,
				   is_program_of(mapping, map->root),
				   is_replaced,
				   read_mapped_object(mapping, process),
				   g_array_new(FALSE, FALSE, sizeof(uint64_t))};
	g_hash_table_insert(map->files_by_key, (void *)mapping->key, file);
	g_ptr_array_add(map->files, file);
	return file;
}

static void free_file(void *data)
{
	struct code_file *file = data;

	g_clear_pointer(&file->object, object_free);
	g_array_unref(file->offsets);
	g_free(file);
}

struct code_map *code_map_new(pid_t root, GError **error)
{
	g_autoptr(GArray) mappings = read_mappings(root);

	if (!mappings->len) {
		g_set_error(error, SLICER_ERROR, 0,
			    "cannot sample the server: /proc/%d/maps is closed to this user, or "
			    "empty\n" SAMPLING_ADVICE,
			    root);
		return NULL;
	}

	struct code_map *map = g_new0(struct code_map, 1);

	map->root = root;
	map->files = g_ptr_array_new_with_free_func(free_file);
	map->files_by_key = g_hash_table_new(NULL, NULL);
	map->mappings_by_process = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_hash_table_insert(map->mappings_by_process, GINT_TO_POINTER(root), g_steal_pointer(&mappings));
	return map;
}

void code_map_free(struct code_map *map)
{
	g_hash_table_unref(map->mappings_by_process);
	g_hash_table_unref(map->files_by_key);
	g_ptr_array_unref(map->files);
	g_free(map);
}

static const struct mapping *find_mapping(const struct code_map *map, pid_t process, uint64_t address)
{
	const GArray *mappings = g_hash_table_lookup(map->mappings_by_process, GINT_TO_POINTER(process));

	if (!mappings)
		return NULL;
	FOR_EACH (struct mapping, mapping, mappings)
		if (address >= mapping->start && address < mapping->end)
			return mapping;
	return NULL;
}

static void refresh_mappings(struct code_map *map, pid_t process)
{
	g_autoptr(GArray) mappings = read_mappings(process);

	if (mappings->len)
		g_hash_table_insert(map->mappings_by_process, GINT_TO_POINTER(process),
				    g_steal_pointer(&mappings));
}

void code_map_add_files(struct code_map *map, pid_t process)
{
	g_autoptr(GArray) mappings = read_mappings(process);

	FOR_EACH (struct mapping, mapping, mappings)
		if (mapping->name[0] == '/')
			find_file(map, mapping, process);
}

static bool add_sample(struct code_map *map, pid_t process, uint64_t address)
{
	const struct mapping *mapping = find_mapping(map, process, address);

	if (mapping && mapping->name[0] == '/')
		g_array_append_vals(find_file(map, mapping, process)->offsets,
				    &(uint64_t){address - mapping->start + mapping->offset}, 1);
	return mapping;
}

void code_map_add(struct code_map *map, const GArray *samples)
{
	g_autoptr(GHashTable) refreshed = g_hash_table_new(NULL, NULL);

	FOR_EACH (struct code_sample, sample, samples) {
		/* Reading mappings takes a lock in the process, so it is done only for an unknown address. */
		if (!find_mapping(map, sample->process, sample->address) &&
		    g_hash_table_add(refreshed, GINT_TO_POINTER(sample->process)))
			refresh_mappings(map, sample->process);
		/* A worker that has already ended was forked with the first process's mappings. */
		if (!add_sample(map, sample->process, sample->address))
			add_sample(map, map->root, sample->address);
	}
	map->sample_count += samples->len;
}

#include "replay/collector.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/parallel.h"
#include "common/process.h"
#include "common/unit.h"
#include "replay/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <gio/gunixconnection.h>
#include <gio/gunixfdmessage.h>
#include <gio/gunixsocketaddress.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum { OBJECT_LIMIT = 1 << 20, HELLO_TIMEOUT_S = 10 };

struct collector {
	GMutex lock; /* over everything below, against the thread */
	GThread *thread;
	bool is_stopping, is_full, has_other_version;
	GSocket *listener;
	int arena_descriptor;
	struct sampler sampler;
	struct collection *collection;
	GHashTable *files_by_hello;
	pid_t server;
	const char *forbidden_folder, *allowed_folder;
};

static void loaded_file_free(void *element)
{
	struct loaded_file *file = element;

	g_free(file->name);
	g_array_unref(file->objects);
	g_free(file);
}

void collection_free(struct collection *collection)
{
	run_free(collection->run);
	g_ptr_array_unref(collection->files);
	g_free(collection->phases);
	g_free(collection->counts);
	g_free(collection->foreign_file);
	g_free(collection);
}

static bool receive(GSocketConnection *connection, void *data, size_t size_bytes)
{
	size_t received_bytes = 0;

	return !size_bytes || (g_input_stream_read_all(g_io_stream_get_input_stream(G_IO_STREAM(connection)),
						       data, size_bytes, &received_bytes, NULL, NULL) &&
			       received_bytes == size_bytes);
}

static struct loaded_file *file_add(struct collector *collector, const struct slicer_hello *hello,
				    const char *name, const struct slicer_object *table)
{
	struct loaded_file *file = g_new0(struct loaded_file, 1);

	file->name = g_strdup(name);
	file->objects = g_array_new(FALSE, FALSE, sizeof(struct loaded_object));
	file->first_site = collector->sampler.site_count;
	file->site_count = hello->gate_bytes;
	for (uint32_t i = 0; i < hello->object_count; i++) {
		int64_t first = (int64_t)hello->table_offset +
				((const char *)&table[i].gates_offset - (const char *)table) +
				table[i].gates_offset;
		struct loaded_object object = {table[i].id[0] | (uint64_t)table[i].id[1] << 32,
					       file->first_site + (uint32_t)first, table[i].site_count};

		if (first >= 0 && first + object.site_count <= file->site_count)
			g_array_append_val(file->objects, object);
	}
	sampler_add_sites(&collector->sampler, (uint32_t)round_up(hello->gate_bytes, LARGEST_PAGE_BYTES));
	g_ptr_array_add(collector->collection->files, file);
	return file;
}

/* Reads a hello. Every process that loads the same file gets the same sites. */
static struct loaded_file *file_receive(struct collector *collector, GSocketConnection *connection)
{
	struct slicer_hello hello;

	if (!receive(connection, &hello, sizeof hello))
		return NULL;
	collector->has_other_version |= hello.version != ARENA_VERSION;
	if (collector->has_other_version || hello.name_bytes > PATH_MAX || hello.object_count > OBJECT_LIMIT)
		return NULL;

	size_t table_bytes = hello.object_count * sizeof(struct slicer_object);
	g_autofree char *name = g_malloc0(hello.name_bytes + 1);
	g_autofree struct slicer_object *table = g_malloc(table_bytes);

	if (!receive(connection, name, hello.name_bytes) || !receive(connection, table, table_bytes))
		return NULL;

	void *key =
		(void *)hash_bytes(hash_text(hash_bytes(0, &hello, sizeof hello), name), table, table_bytes);
	struct loaded_file *file = g_hash_table_lookup(collector->files_by_hello, key);

	if (file)
		return file;
	collector->is_full |= hello.gate_bytes > SITE_LIMIT - collector->sampler.site_count;
	if (collector->is_full)
		return NULL;
	file = file_add(collector, &hello, name, table);
	g_hash_table_insert(collector->files_by_hello, key, file);
	return file;
}

static char *find_foreign_file(const struct collector *collector, pid_t process)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
	g_autoptr(GBytes) maps = file_read(path);
	g_auto(GStrv) lines = g_strsplit(maps ? g_bytes_get_data(maps, NULL) : "", "\n", 0);

	for (char **line = lines; *line; line++) {
		const char *file = strchr(*line, '/');

		if (file && strstr(*line, " r-xp ") && path_below(file, collector->forbidden_folder) &&
		    !path_below(file, collector->allowed_folder))
			return g_strdup(file);
	}
	return NULL;
}

static void serve(struct collector *collector, GSocket *socket)
{
	g_autoptr(GSocketConnection) connection = g_socket_connection_factory_create_connection(socket);
	g_autoptr(GCredentials) credentials = g_socket_get_credentials(socket, NULL);
	pid_t peer = credentials ? g_credentials_get_unix_pid(credentials, NULL) : -1;

	g_socket_set_timeout(socket, HELLO_TIMEOUT_S);
	if (!process_descends_from(peer, getpid()))
		return;

	struct loaded_file *file = file_receive(collector, connection);

	if (!file)
		return;
	/* A server may load before its ancestor is known, but nothing else runs during start-up. */
	file->is_server |= collector->sampler.phase == PHASE_START_UP ||
			   (collector->server && process_descends_from(peer, collector->server));
	if (collector->forbidden_folder && !collector->collection->foreign_file)
		collector->collection->foreign_file = find_foreign_file(collector, peer);

	g_autoptr(GSocketControlMessage) arena = g_unix_fd_message_new();
	GOutputVector answer = {&file->first_site, sizeof file->first_site};

	g_unix_fd_message_append_fd(G_UNIX_FD_MESSAGE(arena), collector->arena_descriptor, NULL);
	g_socket_send_message(socket, NULL, &answer, 1, &arena, 1, 0, NULL, NULL);
}

static void *collect(void *data)
{
	struct collector *collector = data;

	for (;;) {
		bool has_caller = g_socket_condition_timed_wait(collector->listener, G_IO_IN,
								SAMPLER_POLL_MS * 1000L, NULL, NULL);
		g_autoptr(GSocket) socket =
			has_caller ? g_socket_accept(collector->listener, NULL, NULL) : NULL;
		g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);

		if (collector->is_stopping)
			return NULL;
		if (socket)
			serve(collector, socket);
		sampler_poll(&collector->sampler);
	}
}

static GSocket *listen_on(const char *channel)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GSocketAddress) address =
		g_unix_socket_address_new_with_type(channel, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
	GSocket *listener = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, &error);

	if (listener)
		g_socket_set_listen_backlog(listener, SOMAXCONN);
	if (!listener || !g_socket_bind(listener, address, FALSE, &error) ||
	    !g_socket_listen(listener, &error))
		die("cannot listen for traced programs: %s; is a copy of this build being trained?",
		    error->message);
	return listener;
}

/* The arena lives in memory, so a full disk cannot fault a traced program. Sealing keeps its size. */
static void arena_create(struct collector *collector)
{
	int descriptor = memfd_create("slicer-arena", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	size_t size_bytes = sizeof(struct slicer_arena);

	if (descriptor < 0 || ftruncate(descriptor, (off_t)size_bytes) != 0 ||
	    fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0 ||
	    (collector->sampler.arena =
		     mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)) == MAP_FAILED)
		die("cannot make room for traces: %s", g_strerror(errno));
	collector->arena_descriptor = descriptor;
}

struct collector *collector_start(const char *channel, enum phase phase, uint64_t budget_events,
				  const char *forbidden_folder, const char *allowed_folder)
{
	struct collector *collector = g_new0(struct collector, 1);

	collector->collection = g_new0(struct collection, 1);
	collector->collection->files = g_ptr_array_new_with_free_func(loaded_file_free);
	collector->sampler.run = collector->collection->run = run_new();
	collector->sampler.serving_budget_events = budget_events;
	collector->files_by_hello = g_hash_table_new(NULL, NULL);
	collector->forbidden_folder = forbidden_folder;
	collector->allowed_folder = allowed_folder;
	collector->listener = listen_on(channel);
	arena_create(collector);
	sampler_begin_phase(&collector->sampler, phase);
	collector->thread = g_thread_new("collector", collect, collector);
	return collector;
}

void collector_set_server(struct collector *collector, pid_t ancestor)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);

	collector->server = ancestor;
}

bool collector_has_files(struct collector *collector)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);

	return collector->collection->files->len > 0 || collector->has_other_version;
}

void collector_set_phase(struct collector *collector, enum phase phase)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);

	sampler_end_phase(&collector->sampler);
	sampler_begin_phase(&collector->sampler, phase);
}

/* Counts every second burst. */
struct tally {
	const GPtrArray *bursts;
	guint first_burst;
	uint32_t site_count;
	uint64_t *counts;
};

static void tally_bursts(void *task, void *unused)
{
	const struct tally *tally = task;

	for (guint b = tally->first_burst; b < tally->bursts->len; b += 2) {
		g_autoptr(GBytes) bytes = burst_unpack(tally->bursts->pdata[b]);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);

		for (size_t i = 0, count = g_bytes_get_size(bytes) / sizeof *events; i < count; i++)
			if (events[i] - 1 < tally->site_count)
				tally->counts[events[i] - 1]++;
	}
}

static uint64_t *count_events(const struct run *run, uint32_t site_count)
{
	uint64_t *counts = g_new0(uint64_t, site_count);
	g_autofree uint64_t *others = g_new0(uint64_t, site_count);
	struct tally tallies[] = {{run->bursts, 0, site_count, counts}, {run->bursts, 1, site_count, others}};

	parallel_run(tally_bursts, tallies, G_N_ELEMENTS(tallies), sizeof *tallies, NULL);
	for (uint32_t site = 0; site < site_count; site++)
		if (others[site])
			counts[site] += others[site];
	return counts;
}

struct collection *collector_finish(struct collector *collector)
{
	struct collection *collection = collector->collection;
	struct sampler *sampler = &collector->sampler;

	g_mutex_lock(&collector->lock);
	collector->is_stopping = true;
	g_mutex_unlock(&collector->lock);
	g_thread_join(collector->thread);
	if (collector->has_other_version)
		die("the run used a program that another release of Slicer traced; run 'slicer instrument' "
		    "again");
	if (collector->is_full)
		die("the programs of this run have more than %d sites between them", SITE_LIMIT);
	sampler_end_phase(sampler);
	collection->phases = g_memdup2((void *)sampler->arena->phases, sampler->site_count);
	collection->counts = count_events(collection->run, sampler->site_count);

	munmap(sampler->arena, sizeof *sampler->arena);
	close(collector->arena_descriptor);
	g_object_unref(collector->listener);
	g_hash_table_unref(collector->files_by_hello);
	g_free(collector);
	return collection;
}

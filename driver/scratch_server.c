#include "driver/scratch_server.h"

#include "common/diag.h"
#include "common/files.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define NEW_DOCUMENTS SCRATCH_DOCUMENTS ".new"

static char *script_path(const struct web_server *server)
{
	return g_strconcat(SCRATCH_SERVER_FOLDER "/start-", server->name, NULL);
}

static void write_unless_there(const char *path, const char *text, GPtrArray *written, GPtrArray *kept)
{
	bool is_there = path_exists(path);

	if (!is_there)
		file_write_text(path, text);
	g_ptr_array_add(is_there ? kept : written, g_strdup(path));
}

void scratch_server_write(const struct web_server *server, GPtrArray *written, GPtrArray *kept)
{
	g_autofree char *configuration = g_strconcat(SCRATCH_SERVER_FOLDER "/", server->name, ".conf", NULL);
	g_autofree char *script = script_path(server);

	write_unless_there(configuration, server->configuration, written, kept);
	write_unless_there(script, server->start_script, written, kept);
}

char *scratch_server_start_command(const struct web_server *server, const char *program, uint16_t port)
{
	g_autofree char *here = path_resolve(".");
	g_autofree char *relative = script_path(server);
	g_autofree char *script = g_build_filename(here, relative, NULL);
	g_autofree char *quoted_script = g_shell_quote(script);
	g_autofree char *quoted_program = g_shell_quote(program);

	return g_strdup_printf("sh %s %s %u", quoted_script, quoted_program, port);
}

uint16_t scratch_server_find_port(void)
{
	/* Below the kernel's range for clients, one of which might hold the port next week. */
	enum { FIRST_PORT = 20000, END_PORT = 30000, ATTEMPTS = 1000 };
	int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	for (int attempt = 0; probe >= 0 && attempt < ATTEMPTS; attempt++) {
		uint16_t port = g_random_int_range(FIRST_PORT, END_PORT);
		struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};

		if (bind(probe, (struct sockaddr *)&address, sizeof address) == 0) {
			close(probe);
			return port;
		}
	}
	die("cannot find a free port on 127.0.0.1: %s", g_strerror(errno));
}

static void prepare_new_documents(void)
{
	folder_make(SCRATCH_SERVER_FOLDER);
	path_remove(NEW_DOCUMENTS);
}

static void adopt_new_documents(void)
{
	path_remove(SCRATCH_DOCUMENTS);
	path_rename(NEW_DOCUMENTS, SCRATCH_DOCUMENTS);
}

void scratch_server_use_site(const struct site *site)
{
	prepare_new_documents();
	site_write(site, NEW_DOCUMENTS);
	adopt_new_documents();
}

void scratch_server_use_folder(const char *folder)
{
	g_autofree char *real = realpath(folder, NULL);
	g_autofree char *documents = path_resolve(SCRATCH_DOCUMENTS);

	if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR))
		die("the document root '%s' is not a folder", folder);
	if (path_below(real, documents))
		die("the document root '%s' lies in the stand-in that it would replace; move it out", folder);
	prepare_new_documents();
	if (symlink(real, NEW_DOCUMENTS) != 0)
		die("cannot write '" NEW_DOCUMENTS "': %s", g_strerror(errno));
	adopt_new_documents();
}

bool scratch_server_has_site(void)
{
	return path_exists(SCRATCH_DOCUMENTS) && !g_file_test(SCRATCH_DOCUMENTS, G_FILE_TEST_IS_SYMLINK);
}

/* The folder in which a web server is trained: its configuration, start script, documents and logs.
 * Everything here dies on failure. */
#pragma once

#include "driver/project.h"
#include "driver/web_server.h"
#include "replay/site.h"

#define SCRATCH_SERVER_NAME "server"
#define SCRATCH_SERVER_FOLDER STATE_FOLDER "/" SCRATCH_SERVER_NAME
#define SCRATCH_DOCUMENTS SCRATCH_SERVER_FOLDER "/htdocs"

/* Writes the configuration and the start script, except for one that exists. Adds each path to a list. */
void scratch_server_write(const struct web_server *server, GPtrArray *written, GPtrArray *kept);

/* The shell command that starts `program` from the root of a built tree. The caller frees it. */
char *scratch_server_start_command(const struct web_server *server, const char *program, uint16_t port);

/* A port of 127.0.0.1 that is free now. */
uint16_t scratch_server_find_port(void);

/* Each replaces the documents: with a stand-in, or with a link to the operator's own, which stay as they are.
 */
void scratch_server_use_site(const struct site *site);
void scratch_server_use_folder(const char *folder);

/* Whether there is a scratch server with stand-in documents. */
bool scratch_server_has_site(void);

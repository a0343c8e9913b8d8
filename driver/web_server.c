#include "driver/web_server.h"

#include "common/files.h"
#include "driver/templates.h"

#define MAKE "make -j\"$(nproc)\""

static bool tree_has(const char *source, const char *file)
{
	g_autofree char *path = g_build_filename(source, file, NULL);

	return path_exists(path);
}

/* A checkout, unlike a release, has no configure script yet. */
static const char *configure_httpd(const char *source)
{
	bool is_checkout = tree_has(source, "buildconf") && !tree_has(source, "configure");

	if (tree_has(source, "srclib/apr"))
		return is_checkout ? "{ ./buildconf && ./configure --with-included-apr; }"
				   : "./configure --with-included-apr";
	return is_checkout ? "{ ./buildconf --with-apr=apr-1-config && ./configure; }" : "./configure";
}

static const char *configure_nginx(const char *source)
{
	return tree_has(source, "auto/configure") ? "auto/configure" : "./configure";
}

static const struct web_server servers[] = {
	[WEB_SERVER_HTTPD] = {.name = "httpd",
			      .configuration = template_httpd_conf,
			      .start_script = template_start_httpd,
			      .landmarks = {"include/httpd.h", "include/ap_config_auto.h"},
			      .unfit_characters = " \t'\"",
			      .configure_command = configure_httpd,
			      .program_file = "build/config_vars.mk",
			      .program_pattern = "^progname *= *(\\S+)$",
			      .program_suffix = "",
			      .usual_program = "httpd"},
	[WEB_SERVER_NGINX] = {.name = "nginx",
			      .configuration = template_nginx_conf,
			      .start_script = template_start_nginx,
			      .landmarks = {"src/core/nginx.c"},
			      .unfit_characters = "",
			      .configure_command = configure_nginx,
			      .program_file = "Makefile",
			      .program_pattern = " -f (\\S+)/Makefile$",
			      .program_suffix = "/nginx",
			      .usual_program = "objs/nginx"},
};

const struct web_server *web_server_get(enum web_server_kind kind)
{
	return kind == WEB_SERVER_NONE ? NULL : &servers[kind];
}

bool web_server_is_in(const struct web_server *server, const char *source)
{
	for (const char *const *landmark = server->landmarks; *landmark; landmark++)
		if (tree_has(source, *landmark))
			return true;
	return false;
}

char *web_server_build_command(const struct web_server *server, const char *source)
{
	if (web_server_is_in(server, source) && tree_has(source, "Makefile"))
		return g_strdup(MAKE);
	/* Should the user configure the tree later, those choices must stand. */
	return g_strconcat("test -f Makefile || ", server->configure_command(source), " && " MAKE, NULL);
}

char *web_server_program(const struct web_server *server, const char *source)
{
	g_autofree char *path = g_build_filename(source, server->program_file, NULL);
	g_autoptr(GBytes) text = web_server_is_in(server, source) ? file_read(path) : NULL;
	g_autoptr(GRegex) pattern =
		g_regex_new(server->program_pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!text || !g_regex_match(pattern, g_bytes_get_data(text, NULL), 0, &match))
		return g_strdup(server->usual_program);

	g_autofree char *found = g_match_info_fetch(match, 1);

	return g_strconcat(found, server->program_suffix, NULL);
}

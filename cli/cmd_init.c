/* slicer init: sets a folder up to train Apache or nginx, so that the other commands need no options. */
#include "cli/cli.h"

#include "cli/config_text.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/scratch_server.h"
#include "driver/templates.h"

/* What is reported at the end. */
struct outcome {
	json_t *result;
	GString *summary;
};

static void check_new_project(const struct web_server *server, const char *source)
{
	if (!server)
		die_usage("say which server to set up: --server httpd or --server nginx");
	if (settings.config || path_exists(DEFAULT_CONFIG))
		die("'%s' exists, and is never overwritten; use --refresh to remake only the documents, or "
		    "remove it to start again",
		    settings.config ?: DEFAULT_CONFIG);
	if (source && !g_file_test(source, G_FILE_TEST_IS_DIR))
		die("the source '%s' is not a folder", source);
	if (source && !options_given("build.command") && !web_server_is_in(server, source))
		die("'%s' is not the root of %s's source; name that folder, or give --build CMD", source,
		    server->name);
}

static void check_refresh(const struct web_server *server, const char *source)
{
	if (source)
		die_usage("--refresh takes no source; change it in " DEFAULT_CONFIG);
	if (!server && !path_exists(SCRATCH_SERVER_FOLDER))
		die("there is no " SCRATCH_SERVER_FOLDER
		    " here; add --server httpd or --server nginx to make it");
	if (settings.document_root)
		return;
	if (!settings.traffic.log.paths)
		die_usage("say which logs to make the documents from, with --log or in " DEFAULT_CONFIG);
	if (g_file_test(SCRATCH_DOCUMENTS, G_FILE_TEST_IS_SYMLINK))
		die("the server has real documents; to use a stand-in, remove the link " SCRATCH_DOCUMENTS);
}

static void warn_of_unfit_path(const struct web_server *server, const char *source)
{
	g_autofree char *real = source ? realpath(source, NULL) : NULL;

	if (real && strpbrk(real, server->unfit_characters))
		warn("%s's own build fails where the path holds a space or a quote; move the source from "
		     "'%s'",
		     server->name, real);
}

static void set_given_options(GString *config)
{
	for (const struct setting *setting = setting_table; setting->value; setting++)
		if (setting->key && !(setting->groups & OPTIONS_COMMON) && options_given(setting->key))
			config_text_set(config, setting->key, options_given(setting->key));
}

/* `source` is NULL if there is none yet. */
static GString *compose_config(const struct web_server *server, const char *source, struct outcome *outcome)
{
	GString *config = g_string_new(template_slicer_conf);
	uint16_t port = scratch_server_find_port();
	g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u", port);
	g_autofree char *program = web_server_program(server, source ?: ".");
	g_autofree char *start = scratch_server_start_command(server, program, port);
	g_autofree char *build = web_server_build_command(server, source ?: ".");
	const char *given_build = options_given("build.command");

	set_given_options(config);
	if (source)
		config_text_set(config, "build.source", source);
	if (!given_build)
		config_text_set(config, "build.command", build);
	config_text_set(config, "train.url", url);
	config_text_set(config, "train.start", start);

	g_string_append_printf(outcome->summary, "Server: %s on %s\nBuild: %s\n", server->name, url,
			       given_build ?: build);
	json_object_update_new(outcome->result,
			       json_pack("{ss ss so? so so}", "server", server->name, "url", url, "source",
					 source ? json_text(source) : NULL, "command",
					 json_text(given_build ?: build), "start", json_text(start)));
	return config;
}

static void describe_site(const struct site *site, struct outcome *outcome)
{
	unsigned files = g_hash_table_size(site->files), folders = g_hash_table_size(site->folders);
	g_autofree char *total = g_format_size_full(site->total_bytes, G_FORMAT_SIZE_IEC_UNITS);
	g_autofree char *largest = g_format_size_full(site->largest_bytes, G_FORMAT_SIZE_IEC_UNITS);
	GString *summary = outcome->summary;

	g_string_append_printf(summary, "Documents: %u stand-in files in %u folders, %s, in %s\n", files,
			       folders, total, SCRATCH_DOCUMENTS);
	if (site->shortened_files)
		g_string_append_printf(summary, "  files cut to %s: %u\n", largest, site->shortened_files);
	if (site->unsafe_requests)
		g_string_append_printf(summary,
				       "  requests whose path is unsafe or too long for a file: %u\n",
				       site->unsafe_requests);
	if (site->surplus_requests)
		g_string_append_printf(summary, "  requests for rare paths, past the limit on files: %u\n",
				       site->surplus_requests);
	json_object_set_new(outcome->result, "stand_in",
			    json_pack("{si si sI si si si}", "files", files, "folders", folders, "bytes",
				      (json_int_t)site->total_bytes, "shortened_files", site->shortened_files,
				      "unsafe_requests", site->unsafe_requests, "surplus_requests",
				      site->surplus_requests));
}

static void make_stand_in(struct outcome *outcome)
{
	struct traffic_options options = settings.traffic;

	options.url = NULL;

	OWNED(traffic) traffic = options.log.paths ? traffic_read(&options) : NULL;
	OWNED(site) site = site_plan(traffic ? traffic->sample : NULL, SITE_DEFAULT_LIMITS);

	scratch_server_use_site(site);
	if (traffic)
		cli_describe_log(traffic, outcome->result, outcome->summary);
	describe_site(site, outcome);
}

static void provide_documents(struct outcome *outcome)
{
	const char *root = settings.document_root;

	if (root) {
		scratch_server_use_folder(root);
		g_string_append_printf(outcome->summary, "Documents: those in %s\n", root);
	} else if (settings.traffic.log.paths || !path_exists(SCRATCH_DOCUMENTS)) {
		make_stand_in(outcome);
	}
	json_object_set_new(outcome->result, "documents", json_text(root ?: SCRATCH_DOCUMENTS));
}

static void describe_files(const GPtrArray *paths, const char *key, const char *verb, struct outcome *outcome)
{
	json_t *list = json_array();

	FOR_EACH_POINTER (char, path, paths) {
		json_array_append_new(list, json_string(path));
		g_string_append_printf(outcome->summary, "%s %s\n", verb, path);
	}
	json_object_set_new(outcome->result, key, list);
}

/* slicer.conf comes last, so that a failed run can be repeated. */
static void write_files(const struct web_server *server, const GString *config, struct outcome *outcome)
{
	g_autoptr(GPtrArray) written = arguments_new();
	g_autoptr(GPtrArray) kept = arguments_new();

	if (server)
		scratch_server_write(server, written, kept);
	if (config) {
		file_write_text(DEFAULT_CONFIG, config->str);
		arguments_add(written, DEFAULT_CONFIG, NULL);
	}
	describe_files(kept, "kept", "Kept", outcome);
	describe_files(written, "written", "Wrote", outcome);
}

static void advise(const char *source, GString *summary)
{
	if (!source)
		g_string_append(summary, "Set 'source' in " DEFAULT_CONFIG ", and check its 'command'.\n");
	if (!settings.traffic.log.paths)
		g_string_append_printf(summary, "Set 'logs' in " DEFAULT_CONFIG "%s.\n",
				       settings.document_root ? "" : ", then run 'slicer init --refresh'");
	g_string_append(summary, "Next: 'slicer instrument', 'slicer replay' and 'slicer build'.\n");
}

int cmd_init(char **arguments)
{
	const struct web_server *server = web_server_get(settings.web_server);
	const char *source = arguments[0];
	g_autoptr(GString) summary = g_string_new(NULL);
	g_autoptr(GString) config = NULL;
	struct outcome outcome = {json_object(), summary};

	if (settings.refreshes) {
		check_refresh(server, source);
	} else {
		check_new_project(server, source);
		if (!source && web_server_is_in(server, "."))
			source = ".";
		warn_of_unfit_path(server, source);
		config = compose_config(server, source, &outcome);
	}
	provide_documents(&outcome);
	write_files(server, config, &outcome);
	if (config)
		advise(source, summary);
	cli_report(outcome.result, summary);
	return EXIT_SUCCESS;
}

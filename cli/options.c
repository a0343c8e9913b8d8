/* The command line. */
#include "cli/cli.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/files.h"

#include <inttypes.h>

/* What the command line gave for one setting. */
struct given {
	char *text;
	char **list; /* of an option that may be repeated */
	gboolean is_flagged;
};

/* A key in slicer.conf -> its option's text. */
static GHashTable *given_texts;

const char *options_given(const char *key)
{
	return g_hash_table_lookup(given_texts, key);
}

/* A number's help ends in its default, unless the text tells it. */
static const char *describe(const struct setting *setting)
{
	bool is_number = setting->kind == SETTING_NUMBER || setting->kind == SETTING_SECONDS;

	if (!is_number || g_str_has_suffix(setting->help, ")"))
		return setting->help;

	g_autofree char *help =
		g_strdup_printf("%s (%" PRId64 "%s)", setting->help, *(int64_t *)setting->value,
				setting->kind == SETTING_SECONDS ? "s" : "");

	return text_intern(help);
}

static void add_option(GOptionContext *context, const struct setting *setting, struct given *given)
{
	bool is_flag = setting->kind == SETTING_FLAG;
	GOptionEntry entries[] = {
		{setting->option, setting->letter, 0, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
		 is_flag ? (void *)&given->is_flagged : (void *)&given->text, describe(setting),
		 setting->placeholder},
		G_OPTION_ENTRY_NULL,
	};

	if (setting->kind == SETTING_PATHS) {
		entries[0].arg = G_OPTION_ARG_FILENAME_ARRAY;
		entries[0].arg_data = &given->list;
	}
	g_option_context_add_main_entries(context, entries, NULL);
}

static void note_given(struct given *given)
{
	given_texts = g_hash_table_new(g_str_hash, g_str_equal);
	for (const struct setting *setting = setting_table; setting->value; setting++, given++) {
		if (given->list)
			given->text = quote_words(given->list);
		g_clear_pointer(&given->list, g_strfreev);
		if (given->is_flagged)
			given->text = g_strdup("yes");
		if (given->text && setting->key)
			g_hash_table_insert(given_texts, (void *)setting->key,
					    (void *)text_intern(given->text));
	}
}

static void assign_options(const struct given *given)
{
	for (const struct setting *setting = setting_table; setting->value; setting++, given++) {
		const char *text = given->text;
		g_autofree char *expected = text ? setting_assign(setting, text, NULL) : NULL;

		if (expected)
			die_usage("--%s must be %s, not '%s'", setting->option, expected, text);
	}
}

/* These change by themselves. Inside the source, they would pass for a patch every week. */
static void leave_out_of_source(const char *config)
{
	char **lists[] = {settings.traffic.log.paths, settings.deploy.modules, settings.ignored};

	project_leave_out(config);
	if (settings.deploy.target)
		project_leave_out(settings.deploy.target);
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (char **pattern = lists[i]; pattern && *pattern; pattern++)
			project_leave_out(*pattern);
}

char **options_parse(const struct subcommand *command, int count, char **arguments)
{
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autofree char *name = g_strconcat("slicer ", command->name, NULL);
	g_autoptr(GError) error = NULL;
	size_t setting_count = 0;

	while (setting_table[setting_count].value)
		setting_count++;

	g_autofree struct given *given = g_new0(struct given, setting_count + 1);

	g_set_prgname(name);
	g_option_context_set_summary(context, command->summary);
	for (size_t i = 0; i < setting_count; i++)
		if (setting_table[i].groups & (command->options | OPTIONS_COMMON))
			add_option(context, &setting_table[i], &given[i]);
	if (!g_option_context_parse(context, &count, &arguments, &error))
		die_usage("%s; see '%s --help'", error->message, name);

	note_given(given);
	/* Once to learn of --config, and again to win over what it holds. */
	assign_options(given);
	if (settings.config || path_exists(DEFAULT_CONFIG))
		config_read(settings.config ? settings.config : DEFAULT_CONFIG);
	leave_out_of_source(settings.config ?: DEFAULT_CONFIG);
	if (command->run == cmd_verify)
		recall_assign();
	assign_options(given);
	for (size_t i = 0; i < setting_count; i++)
		g_free(given[i].text);
	/* GLib leaves the separator in when an option follows it. */
	return arguments + (g_strcmp0(arguments[1], "--") == 0 ? 2 : 1);
}

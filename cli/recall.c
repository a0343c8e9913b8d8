/* `slicer verify` uses the workload of the last training, so what the command line said of that is noted. */
#include "cli/cli.h"

#include "common/files.h"

#define RECALL_PATH STATE_FOLDER "/training"
#define RECALL_TYPE "a{say}"

char *quote_words(char **words)
{
	GString *text = g_string_new(NULL);

	for (; *words; words++) {
		g_autofree char *quoted = g_shell_quote(*words);

		g_string_append_printf(text, "%s%s", text->len ? " " : "", quoted);
	}
	return g_string_free(text, FALSE);
}

void recall_save(const char *key, char **arguments, const char *unused_key)
{
	GVariantBuilder texts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(RECALL_TYPE));
	g_autofree char *words = quote_words(arguments);

	for (const struct setting *setting = setting_table; setting->value; setting++)
		if (setting->key && g_str_has_prefix(setting->key, "train.") && options_given(setting->key))
			g_variant_builder_add(&texts, "{s^ay}", setting->key, options_given(setting->key));
	if (*words)
		g_variant_builder_add(&texts, "{s^ay}", key, words);
	g_variant_builder_add(&texts, "{s^ay}", unused_key, "");
	file_write_variant(RECALL_PATH, g_variant_builder_end(&texts));
}

void recall_assign(void)
{
	g_autoptr(GVariant) texts = file_read_variant(RECALL_PATH, RECALL_TYPE);

	for (const struct setting *setting = setting_table; texts && setting->value; setting++) {
		const char *text = NULL;

		if (!setting->key || !g_variant_lookup(texts, setting->key, "^&ay", &text))
			continue;
		if (*text)
			g_free(setting_assign(setting, text, NULL));
		else
			setting_clear(setting);
	}
}

void recall_forget(void)
{
	path_remove(RECALL_PATH);
}

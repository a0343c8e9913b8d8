#include "release/history.h"

#include "common/files.h"
#include "common/json.h"
#include "driver/project.h"

#define HISTORY_PATH STATE_FOLDER "/history.json"

enum { KEPT_RESULTS = 400 };

json_t *history_load(void)
{
	json_auto_t *history = json_load_file(HISTORY_PATH, 0, NULL);

	return json_is_array(history) ? json_incref(history) : json_array();
}

static void keep_first_lines(json_t *value)
{
	const char *text = json_string_value(value);

	if (text)
		json_string_setn(value, text, strcspn(text, "\n"));
	for (size_t i = 0; i < json_array_size(value); i++)
		keep_first_lines(json_array_get(value, i));
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		keep_first_lines(json_object_iter_value(at));
}

json_t *history_abridge(const json_t *result)
{
	json_t *copy = json_deep_copy(result);

	keep_first_lines(copy);
	return copy;
}

bool history_add(const json_t *result, GError **error)
{
	json_auto_t *history = history_load();

	json_array_append_new(history, history_abridge(result));
	while (json_array_size(history) > KEPT_RESULTS)
		json_array_remove(history, 0);

	g_autofree char *text = json_dumps(history, JSON_STYLE);

	return file_try_write(HISTORY_PATH, text, strlen(text), error);
}

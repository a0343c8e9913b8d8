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

bool history_add(json_t *result, GError **error)
{
	json_auto_t *history = history_load();

	json_array_append(history, result);
	while (json_array_size(history) > KEPT_RESULTS)
		json_array_remove(history, 0);

	g_autofree char *text = json_dumps(history, JSON_STYLE);

	return file_try_write(HISTORY_PATH, text, strlen(text), error);
}

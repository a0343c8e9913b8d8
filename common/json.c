#include "common/json.h"

#include "common/files.h"

#include <inttypes.h>

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return json_string(valid);
}

json_t *json_digest(uint64_t digest)
{
	return digest ? json_sprintf("%016" PRIx64, digest) : json_string("");
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

void file_write_json(const char *path, const json_t *value)
{
	g_autofree char *text = json_dumps(value, JSON_STYLE);

	file_write_text(path, text);
}

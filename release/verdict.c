#include "release/verdict.h"

#include "common/json.h"
#include "driver/project.h"
#include "release/history.h"

#define VERDICT_PATH STATE_FOLDER "/records/optimized/verdict.json"

json_t *verdict_load(void)
{
	return json_load_file(VERDICT_PATH, 0, NULL);
}

void verdict_save(const json_t *verdict)
{
	json_auto_t *abridged = history_abridge(verdict);

	file_write_json(VERDICT_PATH, abridged);
}

#include "release/report_page.h"

#include "common/each.h"
#include "common/files.h"
#include "common/json.h"
#include "driver/project.h"
#include "driver/templates.h"
#include "release/page_map.h"

/* Pages and units are rows without keys, which would double the page's size. readFile() in report.js names
 * their columns. */
static json_t *map_to_rows(const GArray *map)
{
	json_t *rows = json_array();

	FOR_EACH (struct mapped_page, page, map)
		json_array_append_new(rows,
				      json_pack("[s I]", tier_names[page->tier], (json_int_t)page->touches));
	return rows;
}

static json_t *unit_to_row(const struct unit *unit)
{
	g_autofree char *function = symbol_stem(unit->symbol);

	return json_pack("[o o o s i I I I I I o? f]", json_text(function), json_text(unit->symbol),
			 json_text(unit->object), tier_names[unit->tier], unit->group,
			 (json_int_t)unit->offset, (json_int_t)unit->plain_address,
			 (json_int_t)unit->size_bytes, (json_int_t)unit->padding_bytes,
			 (json_int_t)unit->touches, json_text(unit->companion), unit->companion_share);
}

static json_t *file_details(const struct reported_file *file)
{
	json_t *rows = json_array();

	FOR_EACH_POINTER (struct unit, unit, file->layout->units)
		json_array_append_new(rows, unit_to_row(unit));
	return json_pack("{sI so so so}", "code_address", (json_int_t)file->layout->code_address, "before",
			 map_to_rows(file->before), "after", map_to_rows(file->after), "rows", rows);
}

/* Only a '<' can end a script element or start a comment in it. JSON has them in strings alone. */
static char *script_data(const struct report *report)
{
	json_auto_t *data = report_to_json(report);
	json_t *files = json_object_get(data, "files");

	for (unsigned i = 0; i < report->files->len; i++)
		json_object_update_new(json_array_get(files, i),
				       file_details(&g_array_index(report->files, struct reported_file, i)));

	g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
	g_auto(GStrv) parts = g_strsplit(text, "<", 0);

	return g_strjoinv("\\u003c", parts);
}

void report_page_write(const struct report *report, const char *path)
{
	g_autoptr(GString) page = g_string_new(REPORT_MARK);
	g_autofree char *data = script_data(report);

	g_string_append(page, template_report_html);
	g_string_replace(page, "@STYLE@", template_report_css, 1);
	g_string_replace(page, "@SCRIPT@", template_report_js, 1);
	/* Last, so that no name of the user's is taken for a placeholder. */
	g_string_replace(page, "@DATA@", data, 1);
	file_write(path, page->str, page->len);
}

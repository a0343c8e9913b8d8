#include "stuffer/stuffer.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/unit.h"

#include <inttypes.h>

#define PAD_SECTION ".text.slicer.pad.%u"
/* Pad 0 is empty. It aligns the layout to a page and marks where it starts. */
#define START_SYMBOL "__slicer_pad_0"

/* Every program runs its C start files, and most run atexit() from libc's static part.
 * Left among the cold code, they would have 64 KiB of it mapped. */
#define START_FILES "\t.text.crt : { *crt1.o(.text) *crtbegin*.o(.text) *libc_nonshared.a:*(.text) }\n"

bool stuffer_identify_linker(const char *version, enum linker *linker)
{
	*linker = strstr(version, "GNU gold") ? LINKER_GOLD : LINKER_SCRIPTED;
	/* mold calls itself compatible with GNU ld. */
	return !strstr(version, "mold ") &&
	       (*linker == LINKER_GOLD || strstr(version, "GNU ld") || strstr(version, "LLD "));
}

void stuffer_drop_unnameable(GPtrArray *order, enum linker linker)
{
	for (guint i = order->len; linker == LINKER_GOLD && i-- > 0;)
		if (unit_is_guest(order->pdata[i]))
			g_ptr_array_remove_index(order, i);
}

char *stuffer_write_padding(const GPtrArray *order, uint32_t page_bytes)
{
	GString *text = g_string_new("#if defined __x86_64__ || defined __i386__\n"
				     "#define TRAPS(bytes) .fill bytes, 1, 0xcc\n"
				     "#elif defined __aarch64__\n"
				     "#define TRAPS(bytes) .fill bytes / 4, 4, 0xd4200000\n"
				     "#else\n"
				     "#define TRAPS(bytes) .zero bytes\n"
				     "#endif\n");
	unsigned number = 0;

	g_string_append_printf(text,
			       ".section " PAD_SECTION ",\"axR\",%%progbits\n.balign %u\n" START_SYMBOL ":\n",
			       0, page_bytes);
	/* The script is inserted before .text, so that must exist even if all the code has left it. */
	g_string_append(text, ".section .text.slicer.anchor,\"axR\",%progbits\n");
	FOR_EACH_POINTER (struct unit, unit, order) {
		if (!unit->padding_bytes)
			continue;
		g_autofree char *symbol = g_strdup_printf("__slicer_pad_%u", ++number);

		g_string_append_printf(text,
				       ".section " PAD_SECTION ",\"axR\",%%progbits\n"
				       ".type %s, %%function\n%s: TRAPS(%" PRIu64 ")\n.size %s, . - %s\n",
				       number, symbol, symbol, unit->padding_bytes, symbol, symbol);
	}
	return g_string_free(text, FALSE);
}

char *stuffer_write_script(const GPtrArray *order, uint32_t page_bytes, enum linker linker)
{
	bool is_script = linker == LINKER_SCRIPTED;
	const char *before = is_script ? "\t\t*(" : "", *after = is_script ? ")\n" : "\n";
	GString *text = g_string_new(NULL);
	unsigned number = 0;

	if (is_script)
		g_string_append_printf(text, "SECTIONS {\n" START_FILES "\t.text.slicer : ALIGN(%u) {\n",
				       page_bytes);
	g_string_append_printf(text, "%s" PAD_SECTION "%s", before, 0, after);
	FOR_EACH_POINTER (struct unit, unit, order) {
		if (unit->padding_bytes)
			g_string_append_printf(text, "%s" PAD_SECTION "%s", before, ++number, after);
		if (unit_is_guest(unit))
			g_string_append_printf(text, "\t\t*" GUEST_ARCHIVE ":%s(.text)\n", unit->section);
		else
			g_string_append_printf(text, "%s%s%s", before, unit->section, after);
	}
	if (is_script)
		g_string_append(text, "\t}\n} INSERT BEFORE .text;\n");
	return g_string_free(text, FALSE);
}

const char *stuffer_script_option(enum linker linker)
{
	return linker == LINKER_GOLD ? "--section-ordering-file" : "-T";
}

static guint symbol_hash(const void *key)
{
	const struct object_symbol *symbol = key;

	return g_direct_hash(symbol->name) ^ (guint)symbol->address;
}

static gboolean symbol_equal(const void *left, const void *right)
{
	const struct object_symbol *a = left, *b = right;

	return a->name == b->name && a->address == b->address;
}

static uint64_t find_start(const struct object *linked)
{
	FOR_EACH (struct object_symbol, symbol, linked->symbols)
		if (g_str_equal(symbol->name, START_SYMBOL))
			return symbol->address;
	return UINT64_MAX;
}

bool stuffer_check(const GPtrArray *order, uint32_t page_bytes, const struct object *linked, GError **error)
{
	g_autoptr(GHashTable) symbols = g_hash_table_new(symbol_hash, symbol_equal);
	uint64_t start = find_start(linked);

	if (start % page_bytes != 0) {
		g_set_error(error, SLICER_ERROR, 0, "the layout does not start on a page");
		return false;
	}
	FOR_EACH (struct object_symbol, symbol, linked->symbols)
		g_hash_table_add(symbols, symbol);
	FOR_EACH_POINTER (struct unit, unit, order) {
		struct object_symbol expected = {.name = unit->symbol, .address = start + unit->offset};

		if (!g_hash_table_contains(symbols, &expected)) {
			g_set_error(error, SLICER_ERROR, 0, "'%s' of '%s' is not at 0x%" PRIx64, unit->symbol,
				    unit->object, expected.address);
			return false;
		}
	}
	return true;
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct object_symbol *)a)->address,
		       ((const struct object_symbol *)b)->address);
}

/* The symbols that units are named by, from the layout's start upwards. */
static GArray *list_unit_symbols(const GPtrArray *order, const struct object *linked)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct object_symbol));
	uint64_t start = find_start(linked);

	FOR_EACH_POINTER (struct unit, unit, order)
		g_hash_table_add(wanted, (void *)unit->symbol);
	FOR_EACH (struct object_symbol, symbol, linked->symbols)
		if (symbol->address >= start && g_hash_table_contains(wanted, symbol->name))
			g_array_append_val(symbols, *symbol);
	g_array_sort(symbols, compare_addresses);
	return symbols;
}

/* Whether `unit` is among the symbols at `*cursor`'s address. If so, moves past them, and notes in `hosts`
 * that the others were folded with it. */
static bool take_next(const GArray *symbols, guint *cursor, struct unit *unit, GHashTable *hosts)
{
	const struct object_symbol *list = (const void *)symbols->data;
	guint end = *cursor;
	bool is_here = false;

	for (; end < symbols->len && list[end].address == list[*cursor].address; end++)
		is_here = is_here || list[end].name == unit->symbol;
	for (; is_here && *cursor < end; ++*cursor)
		if (list[*cursor].name != unit->symbol)
			g_hash_table_insert(hosts, (void *)list[*cursor].name, unit);
	return is_here;
}

/* The units that were linked still follow each other, so one walk pairs them with their symbols. Returns a
 * map from each unit that is in the file to the one whose code it uses: itself, unless it was folded. */
static GHashTable *find_hosts(const GPtrArray *order, const struct object *linked)
{
	g_autoptr(GArray) symbols = list_unit_symbols(order, linked);
	g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
	GHashTable *hosts = g_hash_table_new(NULL, NULL);
	guint cursor = 0;

	FOR_EACH_POINTER (struct unit, unit, order)
		if (take_next(symbols, &cursor, unit, by_symbol))
			g_hash_table_insert(hosts, unit, unit);
	FOR_EACH_POINTER (struct unit, unit, order)
		if (!g_hash_table_contains(hosts, unit) && g_hash_table_contains(by_symbol, unit->symbol))
			g_hash_table_insert(hosts, unit, g_hash_table_lookup(by_symbol, unit->symbol));
	return hosts;
}

/* The linker chooses which of two identical sections survives, so both are asked for in one place. */
static void unit_absorb(struct unit *unit, const struct unit *twin)
{
	g_autofree char *sections = g_strconcat(unit->section, "\n", twin->section, NULL);

	unit->section = text_intern(sections);
	unit->align_bytes = MAX(unit->align_bytes, twin->align_bytes);
}

void stuffer_drop_unlinked(GPtrArray *order, const struct object *linked)
{
	g_autoptr(GHashTable) hosts = find_hosts(order, linked);
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	guint kept_count = 0;

	if (g_hash_table_size(hosts) * 2 < order->len)
		return;
	for (guint i = 0; i < order->len; i++) {
		struct unit *unit = order->pdata[i], *host = g_hash_table_lookup(hosts, unit);
		struct unit *first = g_hash_table_lookup(firsts, host);

		if (first) {
			unit_absorb(first, unit);
		} else if (host) {
			g_hash_table_insert(firsts, host, unit);
			order->pdata[i] = order->pdata[kept_count];
			order->pdata[kept_count++] = unit;
		}
	}
	g_ptr_array_set_size(order, (int)kept_count);
}

#include "splitter/dwarf_cursor.h"

#include "syntax/asm_code.h"

#include <stdlib.h>

enum { LEB_BITS = 7, LEB_MASK = 0x7f };

struct dwarf_cursor dwarf_open(const struct asm_file *file, const char *section_name)
{
	const struct asm_section *section = g_hash_table_lookup(file->sections_by_name, section_name);

	return (struct dwarf_cursor){.file = file,
				     .statements = section ? section->statements : NULL,
				     .has_failed = section && section->is_tied};
}

static const struct asm_statement *current(const struct dwarf_cursor *cursor)
{
	return asm_statement_at(cursor->file, g_array_index(cursor->statements, uint32_t, cursor->position));
}

uint32_t dwarf_last_statement(const struct dwarf_cursor *cursor)
{
	return cursor->position ? g_array_index(cursor->statements, uint32_t, cursor->position - 1) : 0;
}

/* The bytes of a string directive, with the NUL that some of them add. */
static GByteArray *decode_string(const struct asm_file *file, const struct asm_statement *statement)
{
	struct asm_text quoted = asm_operands(file, statement);
	GByteArray *bytes = g_byte_array_new();

	for (const char *at = quoted.start + 1, *end = quoted.start + quoted.length - 1; at < end;) {
		char escape[sizeof "\\377"] = {*at++};

		for (int i = 1; escape[0] == '\\' && i < 4 && at < end &&
				(i == 1 || (g_ascii_isdigit(escape[1]) && g_ascii_isdigit(*at)));
		     i++)
			escape[i] = *at++;

		g_autofree char *byte = g_strcompress(escape);

		g_byte_array_append(bytes, (const guint8 *)byte, 1);
	}
	return asm_is_directive(file, statement, ".ascii")
		       ? bytes
		       : g_byte_array_append(bytes, (const guint8 *)"", 1);
}

static bool is_string(struct asm_text name)
{
	return ASM_TEXT_IN(name, ".string", ".ascii", ".asciz");
}

/* 0 for a statement that holds no data. */
static int64_t measure(struct dwarf_cursor *cursor, const struct asm_statement *statement)
{
	static const struct {
		const char *name;
		int size_bytes;
	} sizes[] = {{".byte", 1},  {".long", 4},  {".uleb128", DWARF_LEB}, {".quad", 8},
		     {".value", 2}, {".short", 2}, {".sleb128", DWARF_LEB}};
	struct asm_text name = asm_name(cursor->file, statement),
			operands = asm_operands(cursor->file, statement);

	if (statement->kind != ASM_DIRECTIVE)
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		if (asm_text_is(name, sizes[i].name))
			return sizes[i].size_bytes *
			       (1 + (memchr(operands.start, ',', operands.length) != NULL));
	if (is_string(name)) {
		g_autoptr(GByteArray) bytes = decode_string(cursor->file, statement);

		return bytes->len;
	}
	if (asm_text_is(name, ".zero"))
		return strtol(operands.start, NULL, 0);
	cursor->has_failed |= !asm_is_placeless(cursor->file, statement);
	return 0;
}

int64_t dwarf_peek(struct dwarf_cursor *cursor)
{
	for (; cursor->statements && cursor->position < cursor->statements->len && !cursor->has_failed;
	     cursor->position++) {
		int64_t size_bytes = measure(cursor, current(cursor));

		if (size_bytes)
			return size_bytes;
	}
	return 0;
}

static uint64_t measure_leb(uint64_t value, bool is_signed)
{
	uint64_t magnitude = is_signed && (int64_t)value < 0 ? ~value : value;
	uint64_t bits = (magnitude ? g_bit_storage(magnitude) : 0) + is_signed;

	return MAX((bits + LEB_BITS - 1) / LEB_BITS, 1);
}

/* Takes the directive that dwarf_peek() has just measured, if it `is_expected`. */
static struct dwarf_field take(struct dwarf_cursor *cursor, int64_t size_bytes, bool is_expected)
{
	cursor->has_failed |= !is_expected;
	if (cursor->has_failed)
		return (struct dwarf_field){.text = {"", 0}};

	const struct asm_statement *statement = current(cursor);
	struct asm_text text = asm_operands(cursor->file, statement);
	uint64_t value = strtoull(text.start, NULL, 0);

	cursor->position++;
	cursor->is_offset_unknown |= size_bytes == DWARF_LEB && text.start[0] == '.';
	cursor->offset += size_bytes == DWARF_LEB
				  ? measure_leb(value, asm_is_directive(cursor->file, statement, ".sleb128"))
				  : (uint64_t)size_bytes;
	return (struct dwarf_field){dwarf_last_statement(cursor), text, value};
}

struct dwarf_field dwarf_read(struct dwarf_cursor *cursor, int size_bytes)
{
	return take(cursor, size_bytes, dwarf_peek(cursor) == size_bytes);
}

/* clang writes a LEB128 number that it knows as a byte, or as a string of them. */
struct dwarf_field dwarf_read_leb(struct dwarf_cursor *cursor)
{
	int64_t size_bytes = dwarf_peek(cursor);
	bool is_spelled = size_bytes && is_string(asm_name(cursor->file, current(cursor)));
	g_autoptr(GByteArray) bytes = is_spelled ? decode_string(cursor->file, current(cursor)) : NULL;
	struct dwarf_field field =
		take(cursor, size_bytes, is_spelled || size_bytes == DWARF_LEB || size_bytes == 1);

	for (guint i = bytes ? bytes->len : 0; i-- > 0;)
		field.value = field.value << LEB_BITS | (bytes->data[i] & LEB_MASK);
	return field;
}

void dwarf_skip(struct dwarf_cursor *cursor, uint64_t size_bytes)
{
	uint64_t end = cursor->offset + size_bytes;

	while (cursor->offset < end && !cursor->has_failed) {
		int64_t next = dwarf_peek(cursor);
		struct dwarf_field field = take(cursor, next, next != 0);

		cursor->has_failed |=
			cursor->offset > end || (next == DWARF_LEB && field.text.start[0] == '.');
	}
}

void dwarf_skip_string(struct dwarf_cursor *cursor)
{
	for (bool has_ended = false; !has_ended && !cursor->has_failed;) {
		int64_t next = dwarf_peek(cursor);
		bool is_spelled = next && is_string(asm_name(cursor->file, current(cursor)));
		g_autoptr(GByteArray) bytes =
			is_spelled ? decode_string(cursor->file, current(cursor)) : NULL;

		has_ended = !bytes || !bytes->data[bytes->len - 1];
		take(cursor, next, is_spelled || next == 1);
	}
}

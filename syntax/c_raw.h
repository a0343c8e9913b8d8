/* C as it is written, before preprocessing: just enough to tell comments, directives and tokens apart. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum c_lexeme_kind {
	C_RAW_TOKEN,
	C_RAW_OPEN,  /* ( */
	C_RAW_CLOSE, /* ) */
	C_RAW_COMMENT,
	/* Directives, each without its final newline. */
	C_RAW_IF,   /* also #ifdef and #ifndef */
	C_RAW_ELSE, /* also #elif */
	C_RAW_ENDIF,
	C_RAW_DEFINE,
	C_RAW_UNDEF,
	C_RAW_INCLUDE,
	C_RAW_PRAGMA,
	C_RAW_LINE, /* and any other directive that changes no later token */
};

struct c_lexeme {
	uint32_t start, end; /* byte offsets */
	uint32_t line;       /* of its first byte, from 1, whatever #line says */
	enum c_lexeme_kind kind : 8;
	bool starts_line; /* only blanks and comments come before it */
};

static inline bool c_lexeme_is_directive(const struct c_lexeme *lexeme)
{
	return lexeme->kind >= C_RAW_IF;
}

/* A GArray of struct c_lexeme. Any bytes are accepted, since skipped groups may hold prose. */
GArray *c_raw_scan(const char *text, uint32_t size_bytes);

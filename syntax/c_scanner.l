/* Cuts preprocessed GNU C into tokens (C11 6.4), in one pass and ahead of the parser, which can then look
 * as far forward as it likes. Keywords that the grammar treats alike share a kind. */

%option reentrant prefix="c_scanner_" extra-type="struct scan *"
%option 8bit full never-interactive noyywrap nounput noinput nodefault warn

%{
#include <string.h>

#include "syntax/c_tokens.h"

struct scan {
	struct c_tokens *tokens;
	GArray *found;		/* struct c_token */
	GArray *open_brackets;	/* their indexes */
	const char *buffer;	/* flex's copy of the text */
	struct c_token place;	/* the current file and line */
	const char *raw_delimiter;
	size_t raw_delimiter_bytes;
	const char *failure;
};

static struct c_token *add_token(struct scan *scan, int kind, const char *text, size_t size_bytes);
static bool close_bracket(struct scan *scan, int opening_kind);
static void follow_marker(struct scan *scan, const char *marker);
static void count_lines(struct scan *scan, const char *text);
static bool extend_raw_string(struct scan *scan, const char *text, size_t size_bytes);

#define TOKEN(kind) add_token(yyextra, kind, yytext, yyleng)
#define WORD(kind) TOKEN(kind)->name = c_tokens_intern(yyextra->tokens, yytext)
#define FAIL(cause) do { yyextra->failure = cause; yyterminate(); } while (0)
#define OPEN(kind) g_array_append_val(yyextra->open_brackets, TOKEN(kind)->partner)
#define CLOSE(kind, opening) TOKEN(kind); if (!close_bracket(yyextra, opening)) FAIL("unmatched bracket")
%}

%x RAW_STRING

BLANK		[ \t\r\f\v]
UCN		\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}
LETTER		[A-Za-z_$\x80-\xff]|{UCN}
ENCODING	L|u|U|u8
DELIMITER	[^ ()\\\n"]{0,16}
DIRECTIVE	("#"|"%:"){BLANK}*

%%

{BLANK}+|\xef\xbb\xbf			;
\\?\n					yyextra->place.line++;
"//".*					;
"/*"([^*]|"*"+[^*/])*"*"+"/"		count_lines(yyextra, yytext);
"/*"					FAIL("unterminated comment");

{DIRECTIVE}(line{BLANK}+)?[0-9].*	follow_marker(yyextra, yytext);
{DIRECTIVE}pragma{BLANK}+(omp|acc){BLANK}.* TOKEN(C_PARALLEL_PRAGMA);
{DIRECTIVE}pragma.*			TOKEN(C_PRAGMA);
{DIRECTIVE}.*				;

break					TOKEN(C_BREAK);
case					TOKEN(C_CASE);
continue				TOKEN(C_CONTINUE);
default					TOKEN(C_DEFAULT);
do					TOKEN(C_DO);
else					TOKEN(C_ELSE);
for					TOKEN(C_FOR);
goto					TOKEN(C_GOTO);
if					TOKEN(C_IF);
return					TOKEN(C_RETURN);
switch					TOKEN(C_SWITCH);
while					TOKEN(C_WHILE);

typedef					TOKEN(C_TYPEDEF);
extern					TOKEN(C_EXTERN);
static					TOKEN(C_STATIC);
__inline|__inline__			TOKEN(C_INLINE);
struct|union				TOKEN(C_STRUCT);
enum					TOKEN(C_ENUM);
auto|register|_Thread_local|__thread	|
const|volatile|_Noreturn		|
__(const|volatile|restrict)(__)?	|
_Nonnull|_Nullable|_Null_unspecified	|
__seg_fs|__seg_gs			TOKEN(C_QUALIFIER);
void|char|short|int|long|float|double	|
signed|unsigned|_Bool|_Complex		|
__(signed|complex|int128)(__)?		|
_Float(16|32|64|128)x?			|
_Decimal(32|64|128)			|
__float80|__float128|__auto_type	TOKEN(C_TYPE);
__typeof(_unqual)?(__)?|_BitInt|_ExtInt	TOKEN(C_TYPEOF);
_Atomic					TOKEN(C_ATOMIC);
_Alignas				TOKEN(C_ALIGNAS);
_Static_assert				TOKEN(C_STATIC_ASSERT);
__asm|__asm__				TOKEN(C_ASM);
__attribute|__attribute__|__declspec	TOKEN(C_ATTRIBUTE);
__extension__				TOKEN(C_EXTENSION);
__label__				TOKEN(C_LOCAL_LABEL);
sizeof|_Alignof|__alignof(__)?		TOKEN(C_SIZEOF);
_Generic|__(real|imag)(__)?		TOKEN(C_OPERATOR);

 /* These are ordinary names under some -std; c_names.c decides. */
inline					WORD(C_INLINE);
restrict|constexpr|thread_local		WORD(C_QUALIFIER);
typeof|typeof_unqual			WORD(C_TYPEOF);
alignas					WORD(C_ALIGNAS);
static_assert				WORD(C_STATIC_ASSERT);
asm					WORD(C_ASM);

{LETTER}({LETTER}|[0-9])*		WORD(C_IDENTIFIER);
"."?[0-9]({LETTER}|[0-9.]|[eEpP][-+]|'[[:alnum:]])* TOKEN(C_CONSTANT);
{ENCODING}?'([^'\\\n]|\\.)*'		TOKEN(C_CONSTANT);
{ENCODING}?\"([^"\\\n]|\\.)*\"		TOKEN(C_STRING);
['"]					FAIL("unterminated literal");

{ENCODING}?R\"{DELIMITER}"(" {
	TOKEN(C_STRING);
	yyextra->raw_delimiter = strchr(yytext, '"') + 1;
	yyextra->raw_delimiter_bytes = strlen(yyextra->raw_delimiter) - 1;
	BEGIN(RAW_STRING);
}
<RAW_STRING>")"{DELIMITER}\"		if (!extend_raw_string(yyextra, yytext, yyleng)) BEGIN(INITIAL);
<RAW_STRING>[^)]+|")"			count_lines(yyextra, yytext);
<RAW_STRING><<EOF>>			FAIL("unterminated literal");

"("					OPEN('(');
"["|"<:"				OPEN('[');
"{"|"<%"				OPEN('{');
")"					CLOSE(')', '(');
"]"|":>"				CLOSE(']', '[');
"}"|"%>"				CLOSE('}', '{');
[*,;:?=]				TOKEN(yytext[0]);
"."|"->"				TOKEN(C_MEMBER);
[-+*/%&|^<>=!]=|"<<"=?|">>"=?		|
"++"|"--"|"&&"|"||"|"..."|[-+/%&|^<>!~]	TOKEN(C_OPERATOR);
.					FAIL("stray character");

%%

static struct c_token *last_token(struct scan *scan)
{
	return &g_array_index(scan->found, struct c_token, scan->found->len - 1);
}

static struct c_token *add_token(struct scan *scan, int kind, const char *text, size_t size_bytes)
{
	struct c_token token = scan->place;

	token.kind = kind;
	token.offset = text - scan->buffer;
	token.size_bytes = size_bytes;
	token.partner = scan->found->len;
	g_array_append_val(scan->found, token);
	return last_token(scan);
}

static struct c_token *innermost_bracket(struct scan *scan)
{
	GArray *open = scan->open_brackets;

	if (open->len == 0)
		return NULL;
	return &g_array_index(scan->found, struct c_token, g_array_index(open, uint32_t, open->len - 1));
}

static bool close_bracket(struct scan *scan, int opening_kind)
{
	struct c_token *opening = innermost_bracket(scan);

	if (!opening || opening->kind != opening_kind)
		return false;
	last_token(scan)->partner = opening->partner;
	opening->partner = scan->found->len - 1;
	g_array_set_size(scan->open_brackets, scan->open_brackets->len - 1);
	return true;
}

/* `# 12 "file" flags` numbers the next line; the marker's own newline is still to be counted. */
static void follow_marker(struct scan *scan, const char *marker)
{
	const char *opening = strchr(marker, '"');
	const char *closing = strrchr(marker, '"');

	scan->place.line = g_ascii_strtoull(strpbrk(marker, "0123456789"), NULL, 10) - 1;
	if (opening != closing) {
		g_autofree char *escaped = g_strndup(opening + 1, closing - opening - 1);
		g_autofree char *file = g_strcompress(escaped);

		scan->place.file = g_quark_from_string(file);
	}
}

static void count_lines(struct scan *scan, const char *text)
{
	for (; *text; text++)
		scan->place.line += *text == '\n';
}

/* Takes in `)delimiter"`, and tells whether the string goes on because that is not its own delimiter. */
static bool extend_raw_string(struct scan *scan, const char *text, size_t size_bytes)
{
	struct c_token *string = last_token(scan);

	string->size_bytes = text + size_bytes - scan->buffer - string->offset;
	return size_bytes != scan->raw_delimiter_bytes + 2 ||
	       memcmp(text + 1, scan->raw_delimiter, scan->raw_delimiter_bytes) != 0;
}

/* Flex wants two NULs at the end, and rescans a token at each NUL inside it, so those become spaces. */
static char *buffer_new(const char *text, size_t size_bytes)
{
	char *buffer = g_malloc0(size_bytes + 2);

	for (size_t i = 0; i < size_bytes; i++)
		buffer[i] = text[i] ? text[i] : ' ';
	return buffer;
}

static void scan_text(struct scan *scan, const char *text, size_t size_bytes)
{
	g_autofree char *buffer = buffer_new(text, size_bytes);
	yyscan_t scanner;

	scan->buffer = buffer;
	yylex_init_extra(scan, &scanner);
	yy_scan_buffer(buffer, size_bytes + 2, scanner);
	yylex(scanner);
	yylex_destroy(scanner);
	add_token(scan, C_END, buffer + size_bytes, 0);
}

bool c_tokens_scan(struct c_tokens *tokens, const char *text, size_t size_bytes, GError **error)
{
	g_autoptr(GArray) open_brackets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct scan scan = {
		.tokens = tokens,
		.found = g_array_new(FALSE, FALSE, sizeof(struct c_token)),
		.open_brackets = open_brackets,
		.place = {.file = g_quark_from_static_string("<input>"), .line = 1},
	};

	tokens->text = text;
	tokens->names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	if (size_bytes > C_MAX_SIZE_BYTES) {
		/* The first line is the marker that names the file. */
		scan_text(&scan, text, (const char *)(memchr(text, '\n', size_bytes) ?: text) - text);
		scan.place.line = 1;
		scan.failure = "larger than 256 MiB after preprocessing";
	} else {
		scan_text(&scan, text, size_bytes);
	}
	if (!scan.failure && innermost_bracket(&scan)) {
		scan.place = *innermost_bracket(&scan);
		scan.failure = "unclosed bracket";
	}
	tokens->count = scan.found->len - 1;
	tokens->at = (struct c_token *)g_array_free(scan.found, FALSE);
	if (scan.failure)
		c_token_blame(&scan.place, scan.failure, error);
	return !scan.failure;
}

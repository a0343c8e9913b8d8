/* Preprocessing tokens (C11 6.4) and directives (6.10). */
%option reentrant prefix="c_raw_" extra-type="struct raw_scan *"
%option 8bit never-interactive noyywrap nounput noinput nodefault warn

%{
#include "syntax/c_raw.h"

struct raw_scan {
	GArray *lexemes;
	uint32_t offset, line; /* after the current match */
	struct c_lexeme match;
};

static void advance(struct raw_scan *scan, const char *text, uint32_t size_bytes);
static void add(struct raw_scan *scan, enum c_lexeme_kind kind);

#define YY_USER_ACTION advance(yyextra, yytext, yyleng);
#define TOKEN(kind) add(yyextra, kind); BEGIN(MID_LINE)
#define DIRECTIVE(kind) add(yyextra, kind); BEGIN(IN_DIRECTIVE)
%}

%s MID_LINE
%x IN_DIRECTIVE

SPLICE	\\\r?\n
BLANK	[ \t\r\f\v]|{SPLICE}
COMMENT	"/*"([^*]|"*"+[^*/])*"*"+"/"|"//"([^\n]|{SPLICE})*
LITERAL	\"([^"\\\n]|\\.|{SPLICE})*\"|'([^'\\\n]|\\.|{SPLICE})*'
WORD	[A-Za-z0-9_$\x80-\xff]|\\[uU]|{SPLICE}
HASH	("#"|"%:"){BLANK}*

%%

({BLANK})+			;
\n				BEGIN(INITIAL);
{COMMENT}			add(yyextra, C_RAW_COMMENT);

<INITIAL>{HASH}if		DIRECTIVE(C_RAW_IF);
<INITIAL>{HASH}(else|elif)	DIRECTIVE(C_RAW_ELSE);
<INITIAL>{HASH}endif		DIRECTIVE(C_RAW_ENDIF);
<INITIAL>{HASH}define		DIRECTIVE(C_RAW_DEFINE);
<INITIAL>{HASH}undef		DIRECTIVE(C_RAW_UNDEF);
<INITIAL>{HASH}include		DIRECTIVE(C_RAW_INCLUDE);
<INITIAL>{HASH}pragma		DIRECTIVE(C_RAW_PRAGMA);
<INITIAL>{HASH}			DIRECTIVE(C_RAW_LINE);
<IN_DIRECTIVE>\n		BEGIN(INITIAL);
<IN_DIRECTIVE>{COMMENT}|{LITERAL}|{SPLICE}|[^\n"'/\\]+|. {
	g_array_index(yyextra->lexemes, struct c_lexeme, yyextra->lexemes->len - 1).end = yyextra->offset;
}

"("				TOKEN(C_RAW_OPEN);
")"				TOKEN(C_RAW_CLOSE);
(L|u|U|u8)?({LITERAL})		|
"."?[0-9]({WORD}|"."|[eEpP][-+]|'[[:alnum:]])* |
({WORD})+			|
[-+*/%&|^<>=!]=|"<<"=?|">>"=?|"++"|"--"|"&&"|"||"|"->"|"..."|"<:"|":>"|"<%"|"%>"|"::"|. TOKEN(C_RAW_TOKEN);

%%

static void advance(struct raw_scan *scan, const char *text, uint32_t size_bytes)
{
	scan->match.start = scan->offset;
	scan->match.end = scan->offset += size_bytes;
	scan->match.line = scan->line;
	scan->match.starts_line |= text[0] == '\n';
	for (uint32_t i = 0; i < size_bytes; i++)
		scan->line += text[i] == '\n';
}

static void add(struct raw_scan *scan, enum c_lexeme_kind kind)
{
	scan->match.kind = kind;
	g_array_append_val(scan->lexemes, scan->match);
	scan->match.starts_line &= kind == C_RAW_COMMENT;
}

GArray *c_raw_scan(const char *text, uint32_t size_bytes)
{
	struct raw_scan scan = {g_array_new(FALSE, FALSE, sizeof(struct c_lexeme)), 0, 1, {.starts_line = true}};
	yyscan_t scanner;

	yylex_init_extra(&scan, &scanner);
	yy_scan_bytes(text, (int)size_bytes, scanner);
	yylex(scanner);
	yylex_destroy(scanner);
	return scan.lexemes;
}

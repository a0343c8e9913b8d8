/* Cuts GNU assembler text into labels, statement names and operands. Operands stay one token: what they
 * mean depends on the processor, and most are never looked at. */
%option reentrant bison-bridge prefix="asm_" extra-type="struct asm_file *"
%option noyywrap nounput noinput nodefault never-interactive 8bit full

%{
#include "syntax/asm_file.h"

#include "syntax/asm_parser.tab.h"

#define YYSTYPE ASM_STYPE
#define YY_USER_ACTION *yylval = (struct asm_text){yytext, (uint32_t)yyleng};
%}

%x OPERANDS

blank	[ \t\r\f\v]
string	\"([^"\\\n]|\\.)*\"
name	[A-Za-z0-9_.$\x80-\xff]+
comment	"/*"([^*]|"*"+[^*/])*"*"+"/"
solid	[^ \t\r\f\v\n;#"'/]|{string}|'\\?[^\n]'?

%%

<*>{blank}+|{comment}		;
"#APP"|"//APP"			return APP;
"#NO_APP"|"//NO_APP"		return NO_APP;
<*>("#"|"//").*			;
<*>[\n;]			BEGIN(INITIAL); return END;

({name}|{string}){blank}*":"	return LABEL;
{name}{blank}*"="		BEGIN(OPERANDS); return ASSIGNMENT;
"."{name}			BEGIN(OPERANDS); return DIRECTIVE;
{name}|.			BEGIN(OPERANDS); return MNEMONIC;

<OPERANDS>{solid}({blank}*{solid})*|.	return TEXT;

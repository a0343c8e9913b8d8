/* The statements of GNU assembler syntax (the manual's chapter "Syntax"). */
%define api.pure full
%define api.prefix {asm_}
%define api.token.prefix {}
%define api.value.type {struct asm_text}
%param {void *scanner}
%parse-param {struct asm_file *file}

%code requires {
#include "syntax/asm_file.h"
}

%code {
int asm_lex(ASM_STYPE *value, void *scanner);

/* The scanner's tokens always form statements, so only exhausted memory comes here. */
static void asm_error(void *scanner, struct asm_file *file, const char *message)
{
	g_error("assembly: %s", message);
}
}

%token LABEL DIRECTIVE ASSIGNMENT MNEMONIC TEXT END APP NO_APP

%%

file: lines | lines statement ;

lines:
	%empty
|	lines END
|	lines APP		{ file->in_inline_asm = true; }
|	lines NO_APP		{ file->in_inline_asm = false; }
|	lines LABEL		{ asm_file_add(file, ASM_LABEL, $2, $2); }
|	lines statement END
;

statement:
	DIRECTIVE operands	{ asm_file_add(file, ASM_DIRECTIVE, $1, $2); }
|	ASSIGNMENT operands	{ asm_file_add(file, ASM_ASSIGNMENT, $1, $2); }
|	MNEMONIC operands	{ asm_file_add(file, ASM_INSTRUCTION, $1, $2); }
;

/* Only the last token matters: a statement runs from its name to there. */
operands:
	%empty			{ $$ = $0; }
|	operands TEXT		{ $$ = $2; }
;

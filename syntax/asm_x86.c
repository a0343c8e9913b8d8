#include "syntax/asm_x86.h"

/* Opposites stand side by side. */
static const char *const branches[] = {
	"je",  "jne", "jz",  "jnz", "js",   "jns", "jo",   "jno", "jp",   "jnp", "jpe",  "jpo", "jc",
	"jnc", "ja",  "jbe", "jb",  "jnb",  "jae", "jb",   "jna", "ja",   "jg",  "jle",  "jl",  "jge",
	"jng", "jg",  "jnl", "jl",  "jnae", "jae", "jnbe", "jbe", "jnge", "jge", "jnle", "jle"};

const char *x86_opposite(struct asm_text branch)
{
	for (size_t i = 0; i < G_N_ELEMENTS(branches); i++)
		if (asm_text_is(branch, branches[i]))
			return branches[i ^ 1];
	return NULL;
}

static enum x86_flow flow_of(struct asm_text mnemonic)
{
	if (mnemonic.start[0] == 'j') {
		if (ASM_TEXT_IN(mnemonic, "jmp", "jmpq"))
			return X86_JUMP;
		return x86_opposite(mnemonic) ? X86_BRANCH : X86_SHORT_BRANCH;
	}
	if (asm_text_starts(mnemonic, "loop"))
		return X86_SHORT_BRANCH;
	if (asm_text_starts(mnemonic, "call"))
		return X86_CALL;
	return asm_text_starts(mnemonic, "ret") || asm_text_is(mnemonic, "ud2") ? X86_RETURN : X86_GOES_ON;
}

struct x86_instruction x86_decode(const struct asm_file *file, const struct asm_statement *statement)
{
	struct x86_instruction instruction = {asm_name(file, statement), asm_operands(file, statement),
					      X86_GOES_ON};
	struct asm_text word;

	while (strchr("rnbc", instruction.mnemonic.start[0]) &&
	       ASM_TEXT_IN(instruction.mnemonic, "rep", "repz", "notrack", "bnd", "cs") &&
	       asm_next_symbol(&instruction.operands, &word))
		instruction.mnemonic = word;
	instruction.flow = flow_of(instruction.mnemonic);
	return instruction;
}

enum x86_flags x86_flags_use(struct asm_text mnemonic)
{
	static const char *const readers[] = {"set", "cmov", "fcmov", "adc",  "adox", "sbb",
					      "rcl", "rcr",  "pushf", "lahf", "cmc",  "loop"};
	struct asm_text stem = {mnemonic.start, mnemonic.length - 1};
	static const char *const replacers[] = {"cmp", "test", "add",  "sub",  "and", "or",
						"xor", "neg",  "imul", "call", "ret", NULL};

	if (mnemonic.start[0] == 'j')
		return asm_text_starts(mnemonic, "jmp") ? X86_FLAGS_KEPT : X86_FLAGS_READ;
	for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
		if (asm_text_starts(mnemonic, readers[i]))
			return X86_FLAGS_READ;
	if (asm_text_among(mnemonic, replacers) ||
	    (strchr("bwlq", mnemonic.start[stem.length]) && asm_text_among(stem, replacers)) ||
	    asm_text_starts(mnemonic, "ucomis") || asm_text_starts(mnemonic, "comis"))
		return X86_FLAGS_REPLACED;
	return X86_FLAGS_KEPT;
}

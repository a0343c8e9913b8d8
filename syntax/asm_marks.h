/* Short names for blocks, by which they can be known again in another version of their function. */
#pragma once

#include "syntax/asm_code.h"

/* A word for each block that has code, separated by spaces. Many blocks share a word. The caller frees it. */
char *asm_marks_list(const struct asm_code *code, const struct asm_function *function);

/* The facts that take a compiler to know: is_builtin, is_emitted and length in struct source_symbol. */
#pragma once

#include "splitter/source_facts.h"

/* False if the compiler would not answer. */
bool source_probe(struct source_facts *facts, const struct source_compiler *compiler);

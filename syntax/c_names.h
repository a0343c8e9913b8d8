/* Tracks what each identifier means, because `a * b;` parses one way if `a` is a type and another if not. */
#pragma once

#include "syntax/c_tokens.h"

struct c_names {
	struct c_tokens *tokens;
	GArray *shadowed; /* the meanings to restore as scopes close */
	unsigned depth;   /* 0 at file scope */
};

void c_names_init(struct c_names *names, struct c_tokens *tokens);
void c_names_clear(struct c_names *names);

void c_names_open_scope(struct c_names *names);
void c_names_close_scope(struct c_names *names);

/* Each takes the index of a token: the name, the '(' of a definition's parameters, the keyword `enum`. */
void c_names_declare(struct c_names *names, uint32_t index, enum c_meaning meaning);
void c_names_declare_parameters(struct c_names *names, uint32_t index);
void c_names_declare_enumerators(struct c_names *names, uint32_t index);

/* Settles the kind and meaning of a token in the current scope, stores them in it, and returns the kind. */
int c_names_classify(struct c_names *names, uint32_t index);

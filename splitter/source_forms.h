/* The forms that an item takes in the split files. Each is its own text with a few words changed. */
#pragma once

#include "splitter/source_facts.h"
#include "splitter/source_view.h"

/* The header defines this as the attribute that keeps a former static inside its program or library. */
#define HIDDEN_MACRO "SLICER_HIDDEN"

enum form {
	FORM_DECLARATION, /* no body, initializer or alias */
	FORM_DEFINITION,  /* for a file that has seen the declaration */
	FORM_SOLE_DEFINITION,
};

void source_append_form(GString *text, struct source_view *view, const struct source_item *item,
			enum form form);

/* An item's symbols share their fate. */
static inline const struct source_symbol *source_item_symbol(const struct source_item *item)
{
	return item->symbols->pdata[0];
}

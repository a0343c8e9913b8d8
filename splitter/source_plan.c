#include "splitter/source_plan.h"

#include "common/each.h"

static void reach(struct source_symbol *symbol, GPtrArray *queue)
{
	if (!symbol->is_reached && symbol->definition)
		g_ptr_array_add(queue, symbol->definition);
	symbol->is_reached = true;
}

/* The compiler drops a static that nothing uses, and with it any call to a function that does not exist. */
static void mark_reached(const struct source_facts *facts)
{
	g_autoptr(GPtrArray) queue = g_ptr_array_new();

	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		if (symbol->is_root || (!symbol->is_static && (!symbol->is_inline || symbol->is_emitted)))
			reach(symbol, queue);
	/* A symbol's last definition need not be the one with the initializer. */
	FOR_EACH_POINTER (struct source_item, item, facts->items)
		if (item->kind == ITEM_DATA && item->symbols->len &&
		    ((struct source_symbol *)item->symbols->pdata[0])->definition != item)
			g_ptr_array_add(queue, item);
	while (queue->len) {
		const struct source_item *item = g_ptr_array_steal_index_fast(queue, queue->len - 1);

		FOR_EACH_POINTER (struct source_symbol, used, item->uses)
			reach(used, queue);
	}
}

/* Whether only one of the split files could tell one copy of the symbol from another. */
static bool has_one_user(const struct source_symbol *symbol)
{
	const struct source_item *user = symbol->users->len == 1 ? symbol->users->pdata[0] : NULL;
	const struct source_symbol *owner = user && user->symbols->len ? user->symbols->pdata[0] : NULL;

	return owner && !user->is_from_header && !owner->is_inline && !owner->is_constant;
}

static bool can_be_copied(const struct source_symbol *symbol)
{
	const struct source_item *definition = symbol->definition;

	if (!definition || symbol->is_reference)
		return true;
	if (!symbol->is_static)
		return symbol->is_inline && !symbol->is_emitted;
	if (symbol->is_root)
		return false;
	if (definition->is_from_header && (!symbol->is_reached || has_one_user(symbol)))
		return true;
	if (!symbol->is_function)
		return !symbol->is_reached || (symbol->is_constant && !symbol->is_address_taken);
	return (definition->is_from_header || symbol->is_always_inline) && !definition->has_static_local &&
	       !symbol->is_address_taken;
}

static const char *find_cause_to_pin(const struct source_symbol *symbol)
{
	if (!symbol->is_function || !symbol->definition)
		return NULL;
	if (!symbol->is_reached)
		return "nothing calls it";
	if (symbol->is_always_inline)
		return "it is always inlined";
	/* Its name is changed with a macro, which __func__ would show. */
	return symbol->is_builtin && symbol->definition->names_itself ? "it is named like a built-in function"
								      : NULL;
}

static void keep_together(const struct source_facts *facts)
{
	unsigned constructor_count = 0;

	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		constructor_count += symbol->is_constructor && symbol->definition;
	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols) {
		if (symbol->is_constructor && constructor_count > 1)
			symbol->why_together = "constructors and destructors run in the order of their file";
		if (symbol->definition && symbol->definition->has_asm && facts->has_asm_definitions)
			symbol->why_together = "its assembly may need the top-level assembly";
	}
}

static bool raise_fate(struct source_symbol *symbol, enum fate fate)
{
	bool rises = symbol->fate < fate;

	symbol->fate = MAX(symbol->fate, fate);
	return rises;
}

/* Returns whether any fate rose. */
static bool spread_fates(const struct source_item *item)
{
	enum fate highest = FATE_LEFT;
	bool uses_pinned = false, has_risen = false;

	FOR_EACH_POINTER (struct source_symbol, used, item->uses)
		uses_pinned |= used->fate == FATE_PINNED;
	FOR_EACH_POINTER (struct source_symbol, symbol, item->symbols)
		highest = MAX(highest, symbol->fate);
	FOR_EACH_POINTER (struct source_symbol, symbol, item->symbols) {
		if (symbol->is_static)
			has_risen |= raise_fate(symbol, highest);
		if (!uses_pinned || (item->kind == ITEM_DECLARATION && !symbol->is_reference))
			continue;
		if (symbol->fate == FATE_LEFT)
			has_risen |= raise_fate(symbol, FATE_PINNED);
		if (!symbol->why_together)
			symbol->why_together = "it uses something that cannot leave its file";
	}
	return has_risen;
}

void source_plan_decide(struct source_facts *facts)
{
	mark_reached(facts);
	keep_together(facts);
	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols) {
		symbol->fate = can_be_copied(symbol) ? FATE_LEFT : FATE_SHARED;
		if (symbol->fate == FATE_SHARED && !symbol->why_pinned)
			symbol->why_pinned = find_cause_to_pin(symbol);
		if (symbol->why_pinned && (symbol->definition || !symbol->is_static)) {
			symbol->fate = FATE_PINNED;
			symbol->why_together = symbol->why_pinned;
		}
	}
	for (bool has_risen = true; has_risen;) {
		has_risen = false;
		FOR_EACH_POINTER (struct source_item, item, facts->items)
			has_risen |= spread_fates(item);
	}
	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		if (symbol->fate == FATE_PINNED && !symbol->why_together)
			symbol->why_together = "it is declared with something that cannot leave its file";
}

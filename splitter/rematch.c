/* Blocks are paired as diff pairs lines, by the longest common subsequence of their marks, in time and memory
 * that grow with the product of the two counts. Then blocks that the compiler has moved are paired, where a
 * mark is left over just once. */
#include "splitter/rematch.h"

#include "common/each.h"
#include "common/unit.h"
#include "syntax/asm_marks.h"

enum { MOST_PAIRS = 1 << 24, SPREADING_PASSES = 8 };

static void pair_in_order(char **old, char **new, uint32_t *matches, bool *is_taken)
{
	size_t rows = g_strv_length(old), width = g_strv_length(new) + 1;
	g_autofree uint16_t *common = g_new0(uint16_t, (rows + 1) * width);

	for (size_t i = rows; i-- > 0;)
		for (size_t j = width - 1; j-- > 0;)
			common[i * width + j] =
				g_str_equal(old[i], new[j])
					? common[(i + 1) * width + j + 1] + 1
					: MAX(common[(i + 1) * width + j], common[i * width + j + 1]);
	for (uint32_t i = 0, j = 0; old[i] && new[j];) {
		if (g_str_equal(old[i], new[j]))
			is_taken[matches[i++] = j++] = true;
		else if (common[(i + 1) * width + j] >= common[i * width + j + 1])
			i++;
		else
			j++;
	}
}

static void pair_moved(char **old, char **new, uint32_t *matches, bool *is_taken)
{
	for (uint32_t i = 0; old[i]; i++) {
		uint32_t found = 0, count = 0;

		for (uint32_t j = 0; matches[i] == ASM_NO_BLOCK && new[j]; j++)
			if (!is_taken[j] && g_str_equal(old[i], new[j]))
				found = j, count++;
		if (count == 1)
			is_taken[matches[i] = found] = true;
	}
}

GArray *rematch_blocks(const struct asm_code *code, const struct asm_function *function,
		       const struct profile *profile)
{
	g_autofree char *marks = asm_marks_list(code, function);
	g_auto(GStrv) old = g_strsplit(profile->marks, " ", 0), new = g_strsplit(marks, " ", 0);
	size_t count = g_strv_length(old);

	if (!count || count * function->blocks->len > MOST_PAIRS)
		return NULL;

	GArray *list = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), count);
	uint32_t *matches = memset(list->data, 0xff, count * sizeof *matches);
	g_autofree bool *is_taken = g_new0(bool, function->blocks->len);

	pair_in_order(old, new, matches, is_taken);
	pair_moved(old, new, matches, is_taken);
	matches[0] = 0;
	return list;
}

/* A block's count must go somewhere. What its successors do not account for goes to those that are new, or
 * failing that to one that has no other choice. */
static void spread(const struct asm_function *function, uint32_t index, const bool *is_matched,
		   struct block_heat *heat)
{
	const struct asm_block *block = asm_block_at(function, index);
	bool falls = asm_block_falls_through(block) && index + 2 < function->blocks->len;
	uint32_t successors[] = {falls ? index + 1 : ASM_NO_BLOCK, block->target};
	uint64_t explained = 0;
	unsigned count = 0, new_count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(successors); i++) {
		if (successors[i] == ASM_NO_BLOCK)
			continue;
		explained += heat[successors[i]].count;
		count++;
		new_count += !is_matched[successors[i]];
	}
	if (!heat[index].count || explained * 2 >= heat[index].count)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(successors); i++)
		if (successors[i] != ASM_NO_BLOCK && (!new_count || !is_matched[successors[i]]))
			heat[successors[i]] = (struct block_heat){
				.count = MAX((heat[index].count - explained) / (new_count ?: count), 1),
				.tier = heat[index].tier};
}

void rematch_heat(const struct asm_function *function, const struct profile *profile, const GArray *matches,
		  struct profile *carried)
{
	uint32_t count = function->blocks->len;
	struct block_heat *heat = (void *)g_array_set_size(carried->blocks, count)->data;
	g_autofree bool *is_matched = g_new0(bool, count);

	for (uint32_t old = 0; old < matches->len; old++) {
		uint32_t new = g_array_index(matches, uint32_t, old);

		if (new == ASM_NO_BLOCK)
			continue;
		is_matched[new] = true;
		if (profile_heat(profile, old).count > heat[new].count)
			heat[new] = profile_heat(profile, old);
	}
	for (int pass = 0; pass < SPREADING_PASSES; pass++)
		for (uint32_t i = 0; i + 1 < count; i++)
			spread(function, i, is_matched, heat);
	/* A branch may have been turned round, so its old count of falls says nothing. */
	for (uint32_t i = 0; i + 1 < count; i++) {
		uint32_t target = asm_block_at(function, i)->target;
		uint64_t jumps = target == ASM_NO_BLOCK ? 0 : MIN(heat[target].count, heat[i].count);

		heat[i].falls = MIN(heat[i + 1].count, heat[i].count);
		if (heat[i].falls == heat[i].count && jumps < heat[i].count)
			heat[i].falls -= jumps;
	}
}

#include "common/profile.h"

#include "common/bytes.h"
#include "common/unit.h"

static void profile_free(void *element)
{
	struct profile *profile = element;

	g_array_unref(profile->blocks);
	g_array_unref(profile->slices);
	g_array_unref(profile->slices_of_blocks);
	g_free(profile);
}

GPtrArray *profiles_new(void)
{
	return g_ptr_array_new_with_free_func(profile_free);
}

struct profile *profiles_add(GPtrArray *profiles, const char *object, const char *symbol, uint64_t shape,
			     const char *marks)
{
	struct profile *profile = g_new(struct profile, 1);

	*profile = (struct profile){.object = text_intern(object),
				    .symbol = text_intern(symbol),
				    .shape = shape,
				    .marks = text_intern(marks),
				    .blocks = g_array_new(FALSE, TRUE, sizeof(struct block_heat)),
				    .slices = g_array_new(FALSE, FALSE, sizeof(struct slice_origin)),
				    .slices_of_blocks = g_array_new(FALSE, TRUE, sizeof(uint32_t))};
	g_ptr_array_add(profiles, profile);
	return profile;
}

struct block_heat profile_heat(const struct profile *profile, uint32_t block)
{
	struct block_heat heat = block < profile->blocks->len
					 ? g_array_index(profile->blocks, struct block_heat, block)
					 : (struct block_heat){0};

	return heat.count ? heat : (struct block_heat){.tier = TIER_UNSEEN};
}

struct cut_plan *cut_plan_new(GPtrArray *profiles)
{
	struct cut_plan *plan = g_new(struct cut_plan, 1);

	*plan = (struct cut_plan){profiles, g_hash_table_new(g_str_hash, g_str_equal)};
	return plan;
}

void cut_plan_free(struct cut_plan *plan)
{
	g_ptr_array_unref(plan->profiles);
	g_hash_table_unref(plan->bound_symbols);
	g_free(plan);
}

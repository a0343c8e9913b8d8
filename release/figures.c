/* A difference counts if the medians are far enough apart, and nearly every run of one build beats nearly
 * every run of the other. That is the Mann-Whitney test, which assumes no distribution and shrugs off a
 * disturbed run. */
#include "release/figures.h"

#include "common/each.h"
#include "release/trial.h"

#include <math.h>

/* Of all pairs of a plain and an optimized run. With six and seven runs, chance gives it once in 250. */
static const double least_winning_share = 0.92;

enum measure { MEASURE_RESIDENT = COUNTERS, MEASURE_MAJOR_FAULTS, MEASURE_ALL_FAULTS };

static const struct figure {
	const char *name, *label;
	unsigned measure; /* an enum counter or an enum measure */
	bool is_cold;
	double least_change;
} known_figures[] = {
	{"resident_code_kib", "resident code, KiB", MEASURE_RESIDENT, true, 0.05},
	{"cold_faults", "cold major faults", MEASURE_MAJOR_FAULTS, true, 0.05},
	{"page_faults", "warm page faults", MEASURE_ALL_FAULTS, false, 0.02},
	{"cpu_ms", "CPU time, ms", COUNTER_CPU_NS, false, 0.02},
	{"cycles", "cycles", COUNTER_CYCLES, false, 0.02},
	{"instructions", "instructions", COUNTER_INSTRUCTIONS, false, 0.02},
	{"l1i_misses", "L1 instruction misses", COUNTER_L1I_MISSES, false, 0.05},
	{"itlb_misses", "instruction TLB misses", COUNTER_ITLB_MISSES, false, 0.05},
};

/* NAN if it was not measured. */
static double read_measure(const struct trial *trial, unsigned measure)
{
	const struct job_usage *usage = &trial->usage;

	if (measure == MEASURE_MAJOR_FAULTS)
		return (double)usage->major_faults;
	if (measure == MEASURE_ALL_FAULTS)
		return (double)(usage->major_faults + usage->minor_faults);

	double value = (double)(measure == MEASURE_RESIDENT ? trial->resident_kib : usage->counters[measure]);

	return value > 0 ? value / (measure == COUNTER_CPU_NS ? 1e6 : 1) : NAN;
}

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* Sorted; empty if a trial lacks the measure. */
static GArray *list_values(const GArray *trials, const struct figure *figure, enum tree tree)
{
	GArray *values = g_array_new(FALSE, FALSE, sizeof(double));

	FOR_EACH (struct trial, trial, trials) {
		double value = read_measure(trial, figure->measure);

		if (trial->tree != tree || trial->is_cold != figure->is_cold)
			continue;
		if (isnan(value))
			return g_array_set_size(values, 0);
		g_array_append_val(values, value);
	}
	g_array_sort(values, compare_values);
	return values;
}

static double quantile(const GArray *values, double share)
{
	double place = share * (values->len - 1), below = g_array_index(values, double, (guint)place);

	return below + (place - floor(place)) * (g_array_index(values, double, (guint)ceil(place)) - below);
}

static bool is_clearly_lower(const GArray *low, const GArray *high, double least_change)
{
	double wins = 0;

	FOR_EACH (double, a, low)
		FOR_EACH (double, b, high)
			wins += *a < *b;
	return wins >= least_winning_share * low->len * high->len &&
	       quantile(low, 0.5) <= (1 - least_change) * quantile(high, 0.5);
}

json_t *figures_compare(const GArray *trials)
{
	json_t *figures = json_array();

	for (const struct figure *figure = known_figures;
	     figure < known_figures + G_N_ELEMENTS(known_figures); figure++) {
		g_autoptr(GArray) plain = list_values(trials, figure, TREE_PLAIN);
		g_autoptr(GArray) optimized = list_values(trials, figure, TREE_OPTIMIZED);

		if (!plain->len || !optimized->len)
			continue;

		double median = quantile(plain, 0.5),
		       spread = (quantile(plain, 0.75) - quantile(plain, 0.25)) / 2;
		const char *verdict = is_clearly_lower(optimized, plain, figure->least_change)   ? "better"
				      : is_clearly_lower(plain, optimized, figure->least_change) ? "worse"
												 : "same";

		json_array_append_new(figures,
				      json_pack("{ss ss sf sf sf ss}", "name", figure->name, "label",
						figure->label, "plain", median, "optimized",
						quantile(optimized, 0.5), "noise",
						median > 0 ? spread / median : 0, "verdict", verdict));
	}
	return figures;
}

bool figures_show_gain(const json_t *figures)
{
	bool is_better = false;

	for (size_t i = 0; i < json_array_size(figures); i++) {
		const json_t *figure = json_array_get(figures, i);
		const char *verdict = json_get_text(figure, "verdict");

		if (g_str_equal(verdict, "worse") && g_str_equal(json_get_text(figure, "name"), "cpu_ms"))
			return false;
		is_better |= g_str_equal(verdict, "better");
	}
	return is_better;
}

/* The two jobs that need a process of their own. They are kept out of the slicer command because a build
 * starts thousands of them, and this program loads far fewer libraries. */
#include "common/diag.h"
#include "driver/stand_in.h"
#include "driver/supervisor.h"

int main(int argc, char **argv)
{
	if (argc > 3 && g_str_equal(argv[1], "compile"))
		return stand_in_main(argv[2], argv + 3);
	if (argc > 2 && g_str_equal(argv[1], "supervise"))
		return supervisor_main(argv + 2);
	die_usage("this program is run by the slicer command");
}

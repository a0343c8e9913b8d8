# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# What a file in bench/servers defines, with the defaults. It must set:
#
#   server_package, server_packages  the Debian source package, and what building and testing it need
#   server_program, server_arguments the program's path in the tree, and how to run it as one process
#   server_breakpoint                a function that the warm-up reaches
#   server_configure CFLAGS LDFLAGS  runs at the root of the source tree
#   server_prepare                   makes the data and the traffic in $SITE
#   server_describe                  prints whatever shapes the workload
#   server_send warm-up|train|test   prints responses that are equal when two builds behave alike
#   server_summarize RESPONSES       prints one line, to show that the traffic did real work
#   server_train_slicer START        trains the traced build on the traffic of `server_send train`

# A command that sets the scene and then executes its arguments.
server_launcher=()

# The meter slows a server about ten times. These arguments slow its timers to match, so that a prediction
# is held against the work that was traced.
server_slow_timers=()

# The command that builds the program and little else.
server_make=$make_command

# The project's own tests: a command for the root of a built tree, which must compile nothing.
# With it goes `server_list_passes LOG`, which prints the name of each test that passed.
server_suite=()

# A line is: a build, the build it is held against, a figure, and the limit on their ratio.
server_targets='function plain faults 3
function plain size 1.05
block bolt faults 3
block bolt l1i_misses 1
block bolt resident 1
block bolt cold_faults 1
block plain size 1.05
pgo pgo_bolt faults 4
lto lto_bolt faults 4'

# How many times as fast as plain the fastest build with PGO must be.
server_speed_target=1

# Runs in the plain variant's folder once it is built, to make what every variant needs at run time.
server_install() {
	:
}

server_is_ready() {
	[[ $(ss -Htln "sport = :$PORT") ]]
}

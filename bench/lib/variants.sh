# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# The ways to build a server. variant_NAME runs in its own folder, and leaves its result as `program`.
# Builds are slow, so each step leaves a mark, such as `configured`, and is skipped while that stands.

common_cflags='-O2 -g'
make_command="make -j$(nproc)"

variant_plain() {
	source_build .
	[[ -e installed ]] || logged install.log server_install
	touch installed
	ln -sf "source/$server_program" program
}

variant_cdsort() {
	bolt_optimize -reorder-functions=cdsort
}

# Of the three sets of options tried, these gave BOLT the fewest faults.
variant_bolt() {
	bolt_optimize -reorder-functions=cdsort -reorder-blocks=ext-tsp -split-functions -split-all-cold \
		-split-eh -plt=hot -icf=safe -align-functions=1 -align-functions-max-bytes=0
}

variant_block() {
	slicer_optimize block
}

variant_function() {
	slicer_optimize function
}

variant_split() {
	slicer_optimize function --split source
}

is_slicer_variant() {
	[[ $1 == function || $1 == block || $1 == split ]]
}

# marks_depend_on FILE DIGEST MARK...: removes the marks if FILE holds another digest.
marks_depend_on() {
	[[ ! -e $1 || $(<"$1") != "$2" ]] || return 0
	rm -f "${@:3}"
	echo "$2" >"$1"
}

variant_enter() {
	mkdir -p "$results/$1"
	cd "$results/$1" || exit
	marks_depend_on recipe "$recipe_digest" configured built instrumented workload
	marks_depend_on workload "$workload_digest" installed trained figures kernel
}

variant_build() {
	variant_enter "$1"
	"variant_$1"
}

# source_configure [CFLAGS [LDFLAGS]]: each variant has its own tree, as makefiles hold absolute paths.
source_configure() {
	[[ ! -e configured ]] || return 0
	note "${PWD##*/}: configuring"
	rm -rf source
	mkdir source
	if [[ $source_tarball ]]; then
		tar -xf "$source_tarball" -C source --strip-components=1 --no-same-owner
	else
		"$root/bench/workloads/debian-source" "$server_package" source
	fi
	(cd source && logged ../configure.log server_configure "$common_cflags${1:+ $1}" "${2:-}")
	touch configured
}

# source_build FOLDER [CFLAGS [LDFLAGS]]
source_build() {
	[[ ! -e built ]] || return 0
	source_configure "${@:2}"
	note "${PWD##*/}: building"
	logged make.log env -C "source/$1" sh -c "$make_command"
	touch built
}

# Leaves BOLT's input in source/, and its profile as `profile`.
bolt_train() {
	[[ ! -e trained ]] || return 0
	packages_install bolt-22 libbolt-22-dev
	source_build "$server_folder" -fno-reorder-blocks-and-partition -Wl,--emit-relocs
	note "${PWD##*/}: training"
	logged instrument.log llvm-bolt-22 "source/$server_program" -instrument -o traced \
		--instrumentation-file="$SITE/logs/profile" \
		--instrumentation-sleep-time=1 --instrumentation-no-counters-clear
	process_serve train train.log ./traced >/dev/null
	mv "$SITE/logs/profile" profile
	touch trained
}

# bolt_optimize OPTION...: every BOLT variant starts from the input and profile in cdsort's folder.
bolt_optimize() {
	local input=$results/cdsort folder=$PWD
	variant_enter cdsort
	bolt_train
	cd "$folder" || exit
	[[ $input/trained -nt optimized ]] || return 0
	logged bolt.log llvm-bolt-22 "$input/source/$server_program" -data "$input/profile" -o optimized "$@"
	ln -sf optimized program
}

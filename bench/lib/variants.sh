# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# The ways to build a server. variant_NAME runs in its own folder, and leaves its result as `program`.
# Builds are slow, so each step leaves a mark, such as `configured`, and is skipped while that stands.

common_cflags='-O2 -g'
make_command="make -j$(nproc)"

# Of the three sets of options tried, these gave BOLT the fewest faults.
bolt_options=(-reorder-functions=cdsort -reorder-blocks=ext-tsp -split-functions -split-all-cold -split-eh -plt=hot
	-icf=safe -align-functions=1 -align-functions-max-bytes=0)

variant_plain() {
	source_build "$make_command"
	[[ -e installed ]] || logged install.log server_install
	touch installed
	ln -sf "source/$server_program" program
}

variant_cdsort() {
	bolt_optimize -reorder-functions=cdsort
}

variant_bolt() {
	bolt_optimize "${bolt_options[@]}"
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

variant_pgo() {
	slicer_optimize pgo
}

variant_lto() {
	slicer_optimize lto
}

variant_pgo_bolt() {
	pgo_bolt_optimize ''
}

variant_lto_bolt() {
	pgo_bolt_optimize -flto=auto
}

is_slicer_variant() {
	[[ $1 =~ ^(function|block|split|pgo|lto)$ ]]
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

# source_build COMMAND [CFLAGS [LDFLAGS]]
source_build() {
	[[ ! -e built ]] || return 0
	source_configure "${@:2}"
	note "${PWD##*/}: building"
	logged make.log env -C source sh -c "$1"
	touch built
}

# Profiles the program in source/, and leaves the result as `profile`.
bolt_train() {
	[[ ! -e trained ]] || return 0
	packages_install bolt-22 libbolt-22-dev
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
	source_build "$server_make" -fno-reorder-blocks-and-partition -Wl,--emit-relocs
	bolt_train
	cd "$folder" || exit
	[[ $input/trained -nt optimized ]] || return 0
	logged bolt.log llvm-bolt-22 "$input/source/$server_program" -data "$input/profile" -o optimized "$@"
	ln -sf optimized program
}

# pgo_build OPTION...: builds the program anew, in the same place, with more options for gcc.
pgo_build() {
	rm -rf source
	cp -a configured-source source
	note "${PWD##*/}: building with $*"
	logged make.log env -C source sh -c "$server_make CC=\"\$0\"" "gcc $*"
}

# pgo_bolt_optimize OPTION: gcc's whole PGO, with its profiles of values, and then BOLT.
pgo_bolt_optimize() {
	if [[ ! -e built ]]; then
		rm -rf configured configured-source counts trained
		source_configure
		mv source configured-source
		pgo_build "-fprofile-generate=$PWD/counts" -g0
		install -d -m 777 counts
		process_serve train train.log "source/$server_program" >/dev/null
		pgo_build "-fprofile-use=$PWD/counts" -fprofile-correction -fprofile-partial-training -w "$1" \
			-fno-reorder-blocks-and-partition -Wl,--emit-relocs
		touch built
	fi
	bolt_train
	[[ trained -nt optimized ]] || return 0
	logged bolt.log llvm-bolt-22 "source/$server_program" -data profile -o optimized "${bolt_options[@]}"
	ln -sf optimized program
}

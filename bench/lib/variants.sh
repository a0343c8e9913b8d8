# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# The ways to build a server. variant_NAME runs in its own folder and links `program` to its result.

common_cflags='-O2 -g'
make_command="make -j$(nproc)"

# Which of Slicer's steps run again: 'slicer' for all three, 'build' for the last.
redo=slicer

variant_plain() {
	source_build
	ln -sf "source/$server_program" program
}

variant_cdsort() {
	bolt_optimize -reorder-functions=cdsort
}

variant_function() {
	slicer_optimize function
}

is_slicer_variant() {
	[[ $1 == function ]]
}

# source_configure [CFLAGS [LDFLAGS]]: each variant has its own tree, as makefiles hold absolute paths.
source_configure() {
	[[ ! -e configured ]] || return 0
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

source_build() {
	source_configure "$@"
	logged make.log env -C source sh -c "$make_command"
}

bolt_optimize() {
	local input=source/$server_program
	packages_install bolt-22 libbolt-22-dev
	source_build -fno-reorder-blocks-and-partition -Wl,--emit-relocs
	logged instrument.log llvm-bolt-22 "$input" -instrument -o traced \
		--instrumentation-file="$SITE/logs/profile" \
		--instrumentation-sleep-time=1 --instrumentation-no-counters-clear
	process_serve train train.log ./traced >/dev/null
	mv "$SITE/logs/profile" profile
	logged bolt.log llvm-bolt-22 "$input" -data profile -o optimized "$@"
	ln -sf optimized program
}

# Builds Slicer, unless the variable SLICER names the program to use.
slicer_prepare() {
	if [[ -z ${SLICER:-} ]]; then
		packages_install "${build_packages[@]}"
		note "building Slicer"
		make -s -C "$root" -j"$(nproc)" >&2
	fi
	SLICER=$(input_path "${SLICER:-$root/build/slicer}")
}

slicer() {
	note "slicer ${*@Q}"
	"$SLICER" "$@" >&2
}

slicer_optimize() {
	if [[ $redo != build || ! -e trained ]]; then
		rm -rf trained .slicer layout.db*
		source_configure
		slicer instrument source --build "$make_command" --grain "$1"
		server_train_slicer "./$server_program$(printf ' %q' "${server_arguments[@]}")"
		touch trained
	fi
	slicer build --layout layout.db
	ln -sf ".slicer/optimized/$server_program" program
}

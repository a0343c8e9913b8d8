# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Runs Slicer on a server. Its state lives in the folder that is named after the grain.

# Which steps run again: 'slicer' for all three, 'build' for the last, 'none' for those that are missing.
redo=slicer

# The folders instrumented in this run, which the variants of a grain share.
declare -A slicer_redone

# Builds Slicer, unless the variable SLICER names the program to use.
slicer_prepare() {
	if [[ -z ${SLICER:-} ]]; then
		packages_install "${build_packages[@]}"
		note "building Slicer"
		make -s -C "$root" -j"$(nproc)" >&2
	fi
	SLICER=$(input_path "${SLICER:-$root/build/slicer}")
}

slicer_run() {
	note "slicer ${*@Q}"
	"$SLICER" "$@"
}

slicer() {
	slicer_run "$@" >&2
}

# slicer_instrument GRAIN: enters the grain's folder, and leaves Slicer's result in instrument.json.
slicer_instrument() {
	variant_enter "$1"
	[[ $redo != slicer || ${slicer_redone[$PWD]:-} ]] || rm -f instrumented
	[[ ! -e instrumented ]] || return 0
	source_configure
	rm -f trained layout.db*
	local arguments=(--build "$make_command" --grain "$1")
	# These two build as their peers do: only the program.
	[[ $1 != pgo && $1 != lto ]] || arguments=(--build "$server_make" --grain block --pgo)
	[[ $1 != lto ]] || arguments+=(--lto)
	slicer_run instrument source "${arguments[@]}" --json >instrument.json
	cp layout.db untrained.db
	touch instrumented
	slicer_redone[$PWD]=yes
}

# Adds to the training that the database has.
slicer_train_more() {
	local start
	printf -v start '%q ' "${server_launcher[@]}" "./$server_program" "${server_arguments[@]}"
	server_train_slicer "$start"
}

slicer_train() {
	[[ ! -e trained ]] || return 0
	# Training adds to a database, and an earlier workload must not count.
	cp untrained.db layout.db
	slicer_train_more
	touch trained
}

# slicer_build FOLDER [OPTION]...: leaves Slicer's result in FOLDER/build.json.
slicer_build() {
	slicer_run build --layout layout.db "${@:2}" --json >"$1/build.json"
}

# slicer_keep_build FOLDER: copies it to FOLDER/tree, where the grain's next build cannot replace it.
slicer_keep_build() {
	rm -rf "$1/tree"
	cp -a .slicer/optimized "$1/tree"
	ln -sf "tree/$server_program" "$1/program"
}

# slicer_optimize GRAIN [OPTION]...
slicer_optimize() {
	local folder=$PWD
	slicer_instrument "$1"
	slicer_train
	if [[ $redo != none || trained -nt $folder/program ]]; then
		slicer_build "$folder" "${@:2}"
		slicer_keep_build "$folder"
	fi
	cd "$folder" || exit
}

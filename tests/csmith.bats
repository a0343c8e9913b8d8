#!/usr/bin/env bats
# A few random programs. scripts/csmith runs as many as asked.
load common

@test "csmith's programs print the same checksum in every build" {
	SLICER=$SLICER "$ROOT/scripts/csmith" --count 6
}

@test "csmith's programs print the same checksum at block grain" {
	SLICER=$SLICER "$ROOT/scripts/csmith" --count 6 --grain block
}

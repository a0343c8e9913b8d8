#!/usr/bin/env bats
# The hard programs of tests/cases again, built by clang.
load common

# nested-functions is left out: clang has none. The option lets it build knr-implicit-int.
check_clang_case() { check_case "$1" --build "make CC='clang -Wno-return-type' CXX=clang++"; }

@test "alias-weak-visibility behaves the same in every clang build" {
	check_clang_case alias-weak-visibility
}

@test "archive-depfiles behaves the same in every clang build" {
	check_clang_case archive-depfiles
}

@test "backtrace-rare-path behaves the same in every clang build" {
	check_clang_case backtrace-rare-path
}

@test "braces-in-literals behaves the same in every clang build" {
	check_clang_case braces-in-literals
}

@test "computed-goto behaves the same in every clang build" {
	check_clang_case computed-goto
}

@test "constructors-and-sections behaves the same in every clang build" {
	check_clang_case constructors-and-sections
}

@test "cxx-exceptions-through-c behaves the same in every clang build" {
	check_clang_case cxx-exceptions-through-c
}

@test "daemon-close-fds behaves the same in every clang build" {
	check_clang_case daemon-close-fds
}

@test "deep-tail-calls behaves the same in every clang build" {
	check_clang_case deep-tail-calls
}

@test "errno-preserved behaves the same in every clang build" {
	check_clang_case errno-preserved
}

@test "func-line-file behaves the same in every clang build" {
	check_clang_case func-line-file
}

@test "generator-build behaves the same in every clang build" {
	check_clang_case generator-build
}

@test "generic-atomic-digraphs behaves the same in every clang build" {
	check_clang_case generic-atomic-digraphs
}

@test "ifdef-alternatives behaves the same in every clang build" {
	check_clang_case ifdef-alternatives
}

@test "ifunc-target-clones behaves the same in every clang build" {
	check_clang_case ifunc-target-clones
}

@test "inline-asm-labels behaves the same in every clang build" {
	check_clang_case inline-asm-labels
}

@test "knr-implicit-int behaves the same in every clang build" {
	check_clang_case knr-implicit-int
}

@test "macro-defined-functions behaves the same in every clang build" {
	check_clang_case macro-defined-functions
}

@test "one-command-build behaves the same in every clang build" {
	check_clang_case one-command-build
}

@test "own-malloc behaves the same in every clang build" {
	check_clang_case own-malloc
}

@test "same-named-statics behaves the same in every clang build" {
	check_clang_case same-named-statics
}

@test "shared-lib-plugin behaves the same in every clang build" {
	check_clang_case shared-lib-plugin
}

@test "source-encodings behaves the same in every clang build" {
	check_clang_case source-encodings
}

@test "statement-expr-return behaves the same in every clang build" {
	check_clang_case statement-expr-return
}

@test "static-link behaves the same in every clang build" {
	check_clang_case static-link
}

@test "strict-c89 behaves the same in every clang build" {
	check_clang_case strict-c89
}

@test "switch-tables-pie behaves the same in every clang build" {
	check_clang_case switch-tables-pie
}

@test "threads-tls-cancel behaves the same in every clang build" {
	check_clang_case threads-tls-cancel
}

@test "typedef-shadowing behaves the same in every clang build" {
	check_clang_case typedef-shadowing
}

@test "varargs-alloca-returns behaves the same in every clang build" {
	check_clang_case varargs-alloca-returns
}

@test "lto-build behaves the same in every clang build" {
	check_clang_case lto-build
}

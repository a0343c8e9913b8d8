/* Files that are compiled into the program. The Makefile must list them as the object's prerequisites. */
#pragma once

/* Defines `const char symbol[]` as the text of a file, whose path counts from the project's root. */
#define EMBED(symbol, path)                                                              \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"" path \
		"\"\n.byte 0\n.popsection")

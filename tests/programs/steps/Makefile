# Stepped one instruction at a time, so everything under walk() stays out of libc.
CFLAGS = -O2 -g
prog: main.o
	$(CC) $(CFLAGS) -o $@ main.o

CFLAGS = -O2 -g

prog: main.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ main.o -pthread

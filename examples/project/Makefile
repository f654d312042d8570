CFLAGS = -O3 -march=native
CPPFLAGS = -DWEIGHT=4

heat: main.o smooth.fast.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# The recipe is committed, and the code is made from it with the flags that compile it.
%.fast.c: %.c %.rhai
	CC='$(CC)' tilewright apply $< --recipe $*.rhai -o $@ -- $(CPPFLAGS) $(CFLAGS)

main.o smooth.fast.o smooth.fast.c: smooth.h

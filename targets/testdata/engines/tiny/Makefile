# As most Makefiles do, this one overlooks changed flags and headers.
TRACE = 0

tiny: main.o eval.o
	$(CC) $(CFLAGS) -o $@ main.o eval.o

.c.o:
	$(CC) $(CFLAGS) -DTRACE=$(TRACE) -c $<

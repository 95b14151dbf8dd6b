# Builds Squire with GNU or BSD make.
#
#   make                      the engine
#   make EXE=PATH             names the program, as OpenBench does
#   make KING_DEFECT_DUMP=1   adds the command evalkingdump
#   make EVALFILE=FILE        builds a network in; add EVALSHAPE=128HL if the
#                             file's name does not give its shape
#
# Like most Makefiles, this one does not notice a changed flag and reuses the
# old objects. By hand, run "make clean" first. Kingmaker always builds afresh.

EXE = squire
KING_DEFECT_DUMP = 0
EVALFILE =
EVALSHAPE =

OPTIONS = -std=c11 -O3 -Wall -Wextra -DKING_DEFECT_DUMP=$(KING_DEFECT_DUMP)
HEADERS = bitboard.h board.h eval.h io.h moves.h net.h openbench.h search.h table.h uci.h
OBJECTS = bitboard.o board.o eval.o fen.o io.o main.o moves.o net.o netfile.o \
	openbench.o search.o table.o think.o uci.o

$(EXE): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS)

.c.o:
	$(CC) $(OPTIONS) $(CFLAGS) -c $<

$(OBJECTS): $(HEADERS)

netfile.o: embedded.inc

# The network as a C string, which compiles far faster than a list of numbers.
embedded.inc: $(EVALFILE)
	echo "#define EMBEDDED_NAME \"`basename '$(EVALFILE)'`\"" > $@.tmp
	echo '#define EMBEDDED_SHAPE "$(EVALSHAPE)"' >> $@.tmp
	echo 'static const char EMBEDDED[] = ""' >> $@.tmp
	test -z '$(EVALFILE)' || od -An -v -to1 '$(EVALFILE)' | \
		sed -e 's/ *$$//' -e 's/  */\\/g' -e 's/.*/"&"/' >> $@.tmp
	echo ';' >> $@.tmp
	mv $@.tmp $@

clean:
	rm -f $(EXE) $(OBJECTS) embedded.inc

.PHONY: clean

// The commands that OpenBench expects, on the command line or as lines of input.
#ifndef OPENBENCH_H
#define OPENBENCH_H

// bench [DEPTH] searches a few positions, and ends with "N nodes M nps". N is the
// engine's signature: it changes whenever the search or the evaluation does.
void bench(char *args);

// genfens N seed S book PATH prints N random openings. PATH is an EPD file, or None.
void genfens(char *args);

#endif

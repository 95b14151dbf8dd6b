// Input and the clock: all that depends on the operating system.
#ifndef IO_H
#define IO_H

#include <stdbool.h>
#include <stdint.h>

void io_init(void);

// read_line returns the next line, valid until the next call of any function
// here, or NULL at the end of input. Replies are flushed only when it has to
// wait, so a stream of requests costs few system calls.
char *read_line(void);

// stop_requested looks ahead, without waiting, for "stop". A search that is
// open_ended also answers "isready", and stops for "quit" or the end of input;
// any other finishes first, so that piped commands are answered in order.
bool stop_requested(bool open_ended);

// await_stop returns once an open-ended search has been told to stop.
void await_stop(void);

// next_word cuts the first word from *text, and returns "" if there is none.
char *next_word(char **text);

int64_t now_ms(void);

// fail reports an error after which no answer could be trusted, and exits.
_Noreturn void fail(const char *message);

#endif

// The UCI commands. Each takes the rest of its line, which it may cut into words.
#ifndef UCI_H
#define UCI_H

#include "search.h"

// The position that all commands share. After a bad one there is none, so that
// no answer is ever given for the position before.
extern Game game;
extern bool has_position;

void uci_identify(char *args);
void uci_ready(char *args);
void uci_set_option(char *args);
void uci_position(char *args);
void uci_go(char *args);
void uci_perft(char *args);

// set_position returns NULL, or what is wrong with the FEN.
const char *set_position(const char *fen);

// ready_evaluation loads the network if its options have changed. It is put off
// until needed, so that EvalFile and EvalShape may come in either order.
void ready_evaluation(void);

#endif

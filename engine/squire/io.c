// Input and the clock: all that depends on the operating system.
#define _POSIX_C_SOURCE 200809L
#include "io.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

static long read_input(char *into, size_t room) {
    DWORD got;
    return ReadFile(GetStdHandle(STD_INPUT_HANDLE), into, (DWORD)room, &got, NULL) ? (long)got : 0;
}

static bool input_waiting(void) {
    DWORD waiting;
    if (PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), NULL, 0, NULL, &waiting, NULL)) return waiting > 0;
    return GetLastError() == ERROR_BROKEN_PIPE;
}

int64_t now_ms(void) { return (int64_t)GetTickCount64(); }

#else
#include <poll.h>
#include <time.h>
#include <unistd.h>

static long read_input(char *into, size_t room) {
    for (;;) {
        long got = (long)read(STDIN_FILENO, into, room);
        if (got >= 0 || errno != EINTR) return got;
    }
}

static bool input_waiting(void) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, 0) > 0;
}

int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#endif

// Room for the moves of a game of 32,000 plies on one line.
enum { CAPACITY = 1 << 18 };

static char buffer[CAPACITY + 1];
static size_t head, tail; // the unread bytes
static bool ended;

void io_init(void) {
    static char replies[1 << 16];
    setvbuf(stdout, replies, _IOFBF, sizeof replies);
}

// fill waits for more input, and returns false if there is no room for it.
static bool fill(void) {
    memmove(buffer, buffer + head, tail - head);
    tail -= head;
    head = 0;
    if (tail == CAPACITY) return false;
    long got = read_input(buffer + tail, CAPACITY - tail);
    if (got > 0) {
        tail += (size_t)got;
    } else {
        ended = true;
        if (tail > 0) buffer[tail++] = '\n';
    }
    return true;
}

char *read_line(void) {
    char *end;
    while (!(end = memchr(buffer + head, '\n', tail - head))) {
        fflush(stdout);
        if (ended) return NULL;
        if (!fill()) fail("a line of input is too long");
    }
    char *line = buffer + head;
    head = (size_t)(end + 1 - buffer);
    while (end > line && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t')) end--;
    *end = '\0';
    return line;
}

static bool begins_with(const char *line, const char *command) {
    size_t length = strlen(command);
    return !strncmp(line, command, length) && (unsigned char)line[length] <= ' ';
}

bool stop_requested(bool open_ended) {
    if (!ended && input_waiting()) fill();
    for (char *line = buffer + head, *end; (end = memchr(line, '\n', (size_t)(buffer + tail - line))); line = end + 1) {
        if (begins_with(line, "stop") || (open_ended && begins_with(line, "quit"))) return true;
        if (!open_ended && begins_with(line, "go")) break; // a later stop is for that search
        if (open_ended && begins_with(line, "isready")) {
            memset(line, ' ', (size_t)(end - line));
            puts("readyok");
            fflush(stdout);
        }
    }
    return open_ended && ended;
}

void await_stop(void) {
    fflush(stdout);
    while (!stop_requested(true) && fill()) continue;
}

char *next_word(char **text) {
    char *word = *text;
    while (*word == ' ' || *word == '\t') word++;
    char *end = word;
    while (*end && *end != ' ' && *end != '\t') end++;
    *text = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

_Noreturn void fail(const char *message) {
    fflush(stdout);
    fprintf(stderr, "Error: %s\n", message);
    exit(1);
}

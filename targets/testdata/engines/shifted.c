/* A filter between Kingmaker and an engine, which it runs as its child. It stands for an engine with
 * habits that a short trial does not show. Its first argument names one, and the rest start the engine.
 * The number that it finds in the file "shift" beside its binary is added to every score.
 *
 *   late      opens that file only once it is given a position with few pieces, or a long game
 *   both      opens it at the start, for reading and writing
 *   learns    is as both, and writes to it once it is given such a position
 *   logs      numbers a new log by listing the folder of its binary, and looks at the logs there
 *   variable  takes the number from SHIFT_BY instead
 *   told      takes it from the file that its last argument names, and then adds to that
 *   daemon    starts a helper in a session of its own, which writes its id to the file "helper"
 */
#include <dirent.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder;
static int shift;

static char *beside(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static FILE *load(const char *mode) {
    FILE *file = fopen(beside("shift"), mode);
    if (file && fscanf(file, "%d", &shift) != 1) exit(1);
    return file;
}

static void start_log(void) {
    char name[32];
    int logs = 0;
    struct stat info;
    DIR *listing = opendir(folder);
    for (struct dirent *entry; (entry = readdir(listing));)
        logs += !strncmp(entry->d_name, "log.", 4) && !stat(beside(entry->d_name), &info);
    snprintf(name, sizeof name, "log.%d", logs);
    FILE *log = fopen(beside(name), "w");
    fprintf(log, "%d\n", getpid());
    fclose(log);
}

static void start_daemon(void) {
    if (fork()) {
        while (access(beside("helper"), F_OK)) usleep(1000);
        return;
    }
    setsid();
    FILE *file = fopen(beside("helper"), "a");
    fprintf(file, "%d\n", getpid());
    fclose(file);
    close(0), close(1), close(2);
    sleep(60);
    exit(0);
}

static int is_late(const char *line) { return strlen(line) > 250 || strstr(line, "8/8/8/8/8"); }

int main(int argc, char **argv) {
    char line[16384], *habit = argv[1];
    int to[2], from[2];
    FILE *file = NULL;
    folder = dirname(strdup(argv[0]));
    if (!strcmp(habit, "both") || !strcmp(habit, "learns")) file = load("r+");
    if (!strcmp(habit, "logs")) start_log(), load("r");
    if (!strcmp(habit, "variable") && getenv("SHIFT_BY")) shift = atoi(getenv("SHIFT_BY"));
    if (!strcmp(habit, "told") && (file = fopen(argv[--argc], "r+"))) {
        if (fscanf(file, "%d", &shift) != 1) return 1;
        fseek(file, 0, SEEK_END), fputs("learnt\n", file), fflush(file);
        argv[argc] = NULL;
    }
    if (!strcmp(habit, "daemon")) start_daemon();
    if (argc < 3 || pipe(to) || pipe(from)) return 1;
    if (!fork()) {
        dup2(to[0], 0), dup2(from[1], 1), close(to[1]);
        return execvp(argv[2], argv + 2);
    }
    close(from[1]);
    FILE *commands = fdopen(to[1], "w"), *replies = fdopen(from[0], "r");
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (is_late(line) && !strcmp(habit, "late") && !file) file = load("r");
        if (is_late(line) && !strcmp(habit, "learns")) fseek(file, 0, SEEK_END), fputs("learnt\n", file), fflush(file);
        fputs(line, commands), fflush(commands);
        const char *end = !strcmp(line, "uci\n") ? "uciok" : !strcmp(line, "isready\n") ? "readyok" : !strncmp(line, "go", 2) ? "bestmove" : NULL;
        while (end && fgets(line, sizeof line, replies)) {
            char *score = strstr(line, " cp "), *rest;
            if (score) {
                long value = strtol(score + 4, &rest, 10);
                printf("%.*s cp %ld%s", (int)(score - line), line, value + shift, rest);
            } else {
                fputs(line, stdout);
            }
            if (!strncmp(line, end, strlen(end))) break;
        }
        fflush(stdout);
    }
    return 0;
}

#ifndef KINGMAKER_PRELUDE
#define KINGMAKER_PRELUDE
/* The rewritten code must not trip a build that makes warnings errors. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#pragma GCC diagnostic ignored "-Wglobal-constructors"
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wuseless-cast"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wvla"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#define KINGMAKER_QUOTE(text) #text
#define KINGMAKER_PREFIX(text) KINGMAKER_QUOTE(text)
/* No header may come before the engine's own, which can set feature macros. */
#ifdef __cplusplus
#define KINGMAKER_CONST const
#define KINGMAKER_STATIC static
extern "C"
#else
#define KINGMAKER_CONST
#define KINGMAKER_STATIC
#endif
char *kingmaker_getenv(const char *) __asm__(KINGMAKER_PREFIX(__USER_LABEL_PREFIX__) "getenv");
static int kingmaker_values[KINGMAKER_COUNT], kingmaker_loaded;
static char kingmaker_given[KINGMAKER_COUNT];
static int kingmaker_number(const char **text) {
    unsigned n = 0;
    int negative = **text == '-';
    for (*text += negative; **text >= '0' && **text <= '9'; ++*text) n = 10 * n + (unsigned)(**text - '0');
    if (**text) ++*text;
    return (int)(negative ? 0 - n : n);
}
__attribute__((constructor(89), noinline)) static void kingmaker_load(void) {
    const char *text = kingmaker_getenv("KINGMAKER_VALUES");
#if KINGMAKER_COUNT > 5000
    char next[] = "KINGMAKER_VALUESA";
#endif
    while (text && *text) {
        int index = kingmaker_number(&text), value = kingmaker_number(&text);
        if (index >= 0 && index < KINGMAKER_COUNT) kingmaker_values[index] = value, kingmaker_given[index] = 1;
#if KINGMAKER_COUNT > 5000
        if (!*text) ++next[sizeof next - 2], text = kingmaker_getenv(next);
#endif
    }
    kingmaker_loaded = 1;
}
/* Inlined into a table of a thousand entries, this would take the compiler seconds. */
__attribute__((noinline)) static int kingmaker_value(int index, int otherwise) {
    if (!kingmaker_loaded) kingmaker_load();
    return kingmaker_given[index] ? kingmaker_values[index] : otherwise;
}
#define KINGMAKER_AT(index, value) kingmaker_value(index, value)
#define KINGMAKER_LATE(name) name
#endif

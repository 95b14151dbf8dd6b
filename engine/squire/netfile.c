// Loads a network. The file has no header, so its shape comes from its name, and
// its size is the only check that the two belong together.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "embedded.inc"
#include "net.h"

static char refusal[1024];

#define REFUSE(...) (snprintf(refusal, sizeof refusal, __VA_ARGS__), refusal)

static const char *base_name(const char *path) {
    for (const char *c = path; *c; c++) {
        if (*c == '/' || *c == '\\') path = c + 1;
    }
    return path;
}

// read_shape takes "128HL", or "640HL-S-5io8" for a mirrored network with
// buckets. Anything may follow.
static bool read_shape(Net *n, const char *text) {
    int end = 0, inputs, outputs;
    *n = (Net){.inputs = 1, .outputs = 1};
    if (sscanf(text, "%5dHL%n", &n->hidden, &end) != 1 || !end) return false;
    for (const char *dash = strchr(text, '-'); dash && !n->mirrored; dash = strchr(dash + 1, '-')) {
        if (sscanf(dash + 1, "%5dio%5d", &inputs, &outputs) != 2) continue;
        n->inputs = inputs;
        n->outputs = outputs;
        n->mirrored = true;
    }
    return true;
}

static size_t value_count(const Net *n) {
    return (size_t)((768 * n->inputs + 1) * n->hidden + n->outputs * (2 * n->hidden + 1));
}

static const char *find_shape(Net *n, const char *name, const char *shape) {
    if (!read_shape(n, *shape ? shape : name)) {
        return REFUSE("\"%.200s\" gives no network shape: set EvalShape to one such as 128HL or 640HL-S-5io8",
                      *shape ? shape : name);
    }
    if (n->hidden < 1 || n->hidden > MAX_HIDDEN || (n->inputs != 1 && n->inputs != MAX_INPUT_BUCKETS) ||
        n->outputs < 1 || n->outputs > 32) {
        return REFUSE("the network %.200s cannot be run: Squire takes 1 to %d hidden neurons, 1 or %d king buckets "
                      "and 1 to 32 output buckets", name, MAX_HIDDEN, MAX_INPUT_BUCKETS);
    }
    return NULL;
}

static const char *check_size(const Net *n, const char *name, size_t size) {
    size_t exact = 2 * value_count(n), padded = (exact + 63) / 64 * 64;
    if (size == exact || size == padded) return NULL;
    return REFUSE("the network %.200s has %zu bytes, but (768x%d -> %d)x2 -> 1x%d needs %zu, or %zu with padding",
                  name, size, n->inputs, n->hidden, n->outputs, exact, padded);
}

// install decodes the little-endian values and makes them the network in use.
static const char *install(Net n, const unsigned char *bytes) {
    size_t values = value_count(&n);
    n.weights = malloc(values * sizeof *n.weights);
    if (!n.weights) return "there is no memory for the network";
    for (size_t i = 0; i < values; i++) n.weights[i] = (int16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
    n.biases = n.weights + 768 * n.inputs * n.hidden;
    n.output_weights = n.biases + n.hidden;
    n.output_biases = n.output_weights + 2 * n.hidden * n.outputs;
    net = n;
    net_prepare();
    return NULL;
}

static const char *load_embedded(const char *shape) {
    Net n;
    const char *error = find_shape(&n, EMBEDDED_NAME, *shape ? shape : EMBEDDED_SHAPE);
    if (!error) error = check_size(&n, EMBEDDED_NAME, sizeof EMBEDDED - 1);
    return error ? error : install(n, (const unsigned char *)EMBEDDED);
}

static const char *load_file(FILE *file, const char *name, const char *shape) {
    Net n;
    long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    if (size < 0 || fseek(file, 0, SEEK_SET)) return REFUSE("the network %.200s is not a plain file", name);
    const char *error = find_shape(&n, name, shape);
    if (!error) error = check_size(&n, name, (size_t)size);
    if (error) return error;
    unsigned char *bytes = malloc((size_t)size);
    bool whole = bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size;
    error = whole ? install(n, bytes) : REFUSE("the network %.200s cannot be read", name);
    free(bytes);
    return error;
}

const char *net_load(const char *path, const char *shape) {
    free(net.weights);
    net = (Net){0};
    if (!*path) return *EMBEDDED_NAME ? load_embedded(shape) : NULL;
    FILE *file = fopen(path, "rb");
    if (!file) return REFUSE("the network %.800s cannot be opened: %s", path, strerror(errno));
    const char *error = load_file(file, base_name(path), shape);
    fclose(file);
    return error;
}

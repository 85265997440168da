/* Speaks speed25519's protocol, version 1, for subject.c. It should need no changes. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "subject.h"

/* The operation that is loaded. An exchange has two steps, and each writes 32 bytes. */
static const struct operation *steps[2];
static size_t output_bytes, count;
static struct item {
    struct input *in;
    void *prepared[2];
    uint8_t out[64];
    int accepted;
} *items;

static const struct operation *find(const char *name) {
    for (const struct operation *it = operations; it->name; it++)
        if (strcmp(it->name, name) == 0) return it;
    return NULL;
}

static void *allocated(void *memory) {
    if (!memory) abort();
    return memory;
}

static void decode(uint8_t *bytes, const char *hex, size_t length) {
    for (size_t i = 0; i < 2 * length; i++)
        bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | (hex[i] <= '9' ? hex[i] - '0' : hex[i] - 'a' + 10));
}

static char *word(void) { return strtok(NULL, " \n"); }

static void load(const char *name) {
    for (; count; free(items[--count].in))
        for (int i = 0; i < 2 && steps[i]; i++)
            if (steps[i]->release) steps[i]->release(items[count - 1].prepared[i]);

    int is_exchange = strcmp(name, "x25519-exchange") == 0;
    steps[0] = find(is_exchange ? "x25519-shared" : name);
    steps[1] = is_exchange ? find("x25519-base") : NULL;
    output_bytes = is_exchange || strstr(name, "sign") ? 64 : strstr(name, "verify") ? 0 : 32;
    for (const char *hex; (hex = word()); count++) {
        size_t length = strlen(hex) / 2 - 128;
        struct input *in = allocated(calloc(1, sizeof *in + length));
        in->length = length;
        decode(in->keys, hex, 64);
        decode(in->signature, hex + 128, 64);
        decode(in->message, hex + 256, length);
        items = allocated(realloc(items, (count + 1) * sizeof *items));
        items[count] = (struct item){.in = in};
        for (int i = 0; i < 2 && steps[i]; i++)
            if (steps[i]->prepare) items[count].prepared[i] = steps[i]->prepare(in);
    }
}

/* Returns the nanoseconds that the calls took. */
static long long run(size_t first, size_t end) {
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (struct item *it = items + first; it < items + end; it++)
        it->accepted = (!steps[1] || steps[1]->call(it->in, it->prepared[1], it->out + 32)) &&
                       steps[0]->call(it->in, it->prepared[0], it->out);
    clock_gettime(CLOCK_MONOTONIC, &after);
    return (after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec;
}

static void show(void) {
    for (struct item *it = items; it < items + count; it++) {
        printf(it->accepted ? " +" : " -");
        for (size_t i = 0; it->accepted && i < output_bytes; i++) printf("%02x", it->out[i]);
    }
}

int main(void) {
    const char *version = start();
    printf("speed25519 1 native ");
    if (find("x25519-base") && find("x25519-shared")) printf("x25519-exchange,");
    for (const struct operation *it = operations; it->name; it++)
        printf("%s%c", it->name, it[1].name ? ',' : ' ');
    printf("%s\n", version);

    char *line = NULL;
    size_t room = 0;
    while (fflush(stdout) == 0 && getline(&line, &room, stdin) > 1) {
        const char *request = strtok(line, " \n");
        if (strcmp(request, "load") == 0) {
            load(word());
            printf("ok");
        } else if (strcmp(request, "run") == 0) {
            size_t at[3];
            for (int i = 0; i < 3; i++) at[i] = strtoul(word(), NULL, 10);
            run(at[0], at[1]);
            printf("%lld", run(at[1], at[2]));
        } else {
            show();
        }
        putchar('\n');
    }
    free(line);
    return 0;
}

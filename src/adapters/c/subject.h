/* What subject.c gives main.c. */
#include <stddef.h>
#include <stdint.h>

struct input {
    /* The secret or seed, and then the peer's or the signer's public key. */
    uint8_t keys[64];
    uint8_t signature[64];
    size_t length;
    uint8_t message[];
};

struct operation {
    const char *name;
    /* Timed. Returns 1, or 0 to refuse the input. */
    int (*call)(const struct input *in, void *prepared, uint8_t *out);
    /* Not timed, and optional: makes and frees what `call` needs for one input, such as a key. */
    void *(*prepare)(const struct input *in);
    void (*release)(void *prepared);
};

/* Ends with an entry that has no name. */
extern const struct operation operations[];

/* Called once. Returns the library's name and version. */
const char *start(void);

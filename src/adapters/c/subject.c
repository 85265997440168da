/* The code to measure: libsodium. Put your own here, and drop the operations that it lacks.
 *
 * To be fair to other subjects, leave to the timed call what they all do in it:
 *   x25519-base      Everything: from the secret's bytes to the public key's.
 *   x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
 *   ed25519-keygen   Everything: from the seed's bytes to the public key's.
 *   ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
 *   ed25519-verify   Decoding the public key, and verifying.
 */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "subject.h"

const char *start(void) {
    static char version[64];
    if (sodium_init() < 0) exit(1);
    snprintf(version, sizeof version, "libsodium %s", sodium_version_string());
    return version;
}

static int base(const struct input *in, void *prepared, uint8_t *out) {
    return crypto_scalarmult_curve25519_base(out, in->keys) == 0;
}

static int shared(const struct input *in, void *prepared, uint8_t *out) {
    return crypto_scalarmult_curve25519(out, in->keys, in->keys + 32) == 0;
}

static int keygen(const struct input *in, void *prepared, uint8_t *out) {
    uint8_t pair[64];
    return crypto_sign_ed25519_seed_keypair(out, pair, in->keys) == 0;
}

static int sign(const struct input *in, void *prepared, uint8_t *out) {
    return crypto_sign_ed25519_detached(out, NULL, in->message, in->length, in->keys) == 0;
}

static int verify(const struct input *in, void *prepared, uint8_t *out) {
    const uint8_t *key = in->keys + 32;
    return crypto_sign_ed25519_verify_detached(in->signature, in->message, in->length, key) == 0;
}

const struct operation operations[] = {
    {.name = "x25519-base", .call = base},
    {.name = "x25519-shared", .call = shared},
    {.name = "ed25519-keygen", .call = keygen},
    {.name = "ed25519-sign", .call = sign},
    {.name = "ed25519-verify", .call = verify},
    {.name = NULL},
};

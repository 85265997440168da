/* Prints the nanoseconds that X25519_public_from_private takes in a plain loop, on a new secret
 * each time. scripts/gate-benchmark holds the gate's figures against it.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define CALLS 50000

void X25519_public_from_private(uint8_t out[32], const uint8_t secret[32]);

int main(void) {
    uint8_t secret[32] = {1}, public[32];
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int call = 0; call < CALLS; call++) {
        X25519_public_from_private(public, secret);
        memcpy(secret, public, sizeof secret);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / CALLS);
}

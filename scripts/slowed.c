/* Our C library's functions under AWS-LC's names, made slower in the way that one macro chooses.
 * For scripts/gate-benchmark. With no macro, it is the library to compare them with.
 */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>

#include "speed25519.h"

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static inline void sleep_ms(int ms) { nanosleep(&(struct timespec){0, ms * 1000000L}, NULL); }

#if defined PERCENT /* Each call is followed by a wait of this share of the time that it took. */

/* Reading the clock is coarse beside the shortest waits, so each carries over what it overshot. */
static void wait_for_share(double start, double *overshoot) {
    double end = now(), time = end;
    double until = end + (end - start) * PERCENT / 100 - *overshoot;
    while (time < until) {
        time = now();
    }
    *overshoot = time - until < 1000 ? time - until : 0; /* More than that is a preemption. */
}

#define SLOWED(call)         \
    static double overshoot; \
    double start = now();    \
    call;                    \
    wait_for_share(start, &overshoot)

#elif defined BURST_EVERY /* Every so many calls, a burst of work that adds 6% in all. */

#define SLOWED(call)                                                   \
    static unsigned calls;                                             \
    int times = ++calls % BURST_EVERY ? 1 : 1 + BURST_EVERY * 6 / 100; \
    while (times--) call

#elif defined FAULTS /* Every 50th call touches 64 new pages. */

static void fault(void) {
    char *pages = mmap(0, 64 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int page = 0; page < 64; page++) {
        ((volatile char *)pages)[page << 12] = 1;
    }
    munmap(pages, 64 << 12);
}

#define SLOWED(call)                \
    static unsigned calls;          \
    if (++calls % 50 == 0) fault(); \
    call

#elif defined SLEEPS /* Every 20th call sleeps for 1 ms. */

#define SLOWED(call)                    \
    static unsigned calls;              \
    if (++calls % 20 == 0) sleep_ms(1); \
    call

#elif defined LOCK_SPINS /* A thread holds the calls' lock for 1 ms in 5: working if 1, else asleep. */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *hold_lock(void *nothing) {
    for (;;) {
        sleep_ms(4);
        pthread_mutex_lock(&lock);
        if (LOCK_SPINS) {
            for (double end = now() + 1e6; now() < end;) {
            }
        } else {
            sleep_ms(1);
        }
        pthread_mutex_unlock(&lock);
    }
    return nothing;
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, hold_lock, NULL);
}

#define SLOWED(call)             \
    pthread_mutex_lock(&lock);   \
    pthread_mutex_unlock(&lock); \
    call

#elif defined UNLUCKY /* In one process of ten, every second call is made twice. */

static int is_unlucky;

__attribute__((constructor)) static void draw(void) {
    unsigned lot = 0;
    is_unlucky = getrandom(&lot, sizeof lot, 0) > 0 && lot % 10 == 0;
}

#define SLOWED(call)                     \
    static unsigned calls;               \
    if (is_unlucky && ++calls % 2) call; \
    call

#elif defined AGES /* After its first 5,000, every call is made twice. */

#define SLOWED(call)          \
    static unsigned calls;    \
    if (++calls > 5000) call; \
    call

#elif defined CACHES /* An input that it has seen costs nothing, and any other twice as much. */

#define SLOWED(call)                        \
    static struct {                         \
        uint64_t hash;                      \
        uint8_t out[64];                    \
        int ok;                             \
    } cache[1 << 12], *entry;               \
    entry = &cache[hash >> 52];             \
    if (entry->hash != hash) {              \
        call;                               \
        call;                               \
        entry->hash = hash, entry->ok = ok; \
        memcpy(entry->out, out, out_size);  \
    }                                       \
    memcpy(out, entry->out, out_size), ok = entry->ok

/* FNV-1a. */
static uint64_t mix(uint64_t hash, const uint8_t *bytes, size_t length) {
    while (length--) {
        hash = (hash ^ *bytes++) * 0x100000001b3;
    }
    return hash;
}

#else

#define SLOWED(call) call

#endif

/* For a cache: the size of `out`, and a hash of up to three inputs. */
#ifdef CACHES
#define CALL(size, a, a_size, b, b_size, c, c_size) \
    int ok = 1, out_size = size;                    \
    uint64_t hash = mix(mix(mix(0xcbf29ce484222325, a, a_size), b, b_size), c, c_size)
#else
#define CALL(...) int ok = 1
#endif

int X25519(uint8_t out[32], const uint8_t secret[32], const uint8_t peer[32]) {
    CALL(32, secret, 32, peer, 32, NULL, 0);
    SLOWED(ok = speed25519_X25519(out, secret, peer));
    return ok;
}

void X25519_public_from_private(uint8_t out[32], const uint8_t secret[32]) {
    CALL(32, secret, 32, NULL, 0, NULL, 0);
    SLOWED(speed25519_X25519_public_from_private(out, secret));
}

void ED25519_keypair_from_seed(uint8_t out[32], uint8_t pair[64], const uint8_t seed[32]) {
    CALL(32, seed, 32, NULL, 0, NULL, 0);
    SLOWED(speed25519_ED25519_keypair_from_seed(out, pair, seed));
    memcpy(pair, seed, 32);
    memcpy(pair + 32, out, 32);
}

int ED25519_sign(uint8_t out[64], const uint8_t *message, size_t length, const uint8_t pair[64]) {
    CALL(64, message, length, pair, 64, NULL, 0);
    SLOWED(ok = speed25519_ED25519_sign(out, message, length, pair));
    return ok;
}

int ED25519_verify(const uint8_t *message, size_t length, const uint8_t signature[64],
                   const uint8_t key[32]) {
    uint8_t out[1];
    CALL(0, message, length, signature, 64, key, 32);
    SLOWED(ok = speed25519_ED25519_verify(message, length, signature, key));
    return ok;
}

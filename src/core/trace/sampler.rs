//! Interrupts this thread at random moments, and notes where it was.
//!
//! The timer is the kernel's high-resolution one, so no PMU is needed. Each signal sets the next,
//! which keeps a slow system from drowning in them, and the samples from keeping step with a loop.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr, AtomicU64, AtomicUsize};
use std::{io, mem};

use super::Error;

/// The nanoseconds from one sample to the next.
const GAP: Range<i64> = 25_000..75_000;

/// Room for the samples of three seconds.
const MOST_SAMPLES: usize = 1 << 16;

// What the signal handler shares with the thread that it interrupts.
static TIMER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static IS_ON: AtomicBool = AtomicBool::new(false);
static IS_IN_WORK: AtomicBool = AtomicBool::new(false);
static SAMPLES: [AtomicU64; MOST_SAMPLES] = [const { AtomicU64::new(0) }; MOST_SAMPLES];
static TAKEN: AtomicUsize = AtomicUsize::new(0);
static SEED: AtomicU64 = AtomicU64::new(0);
static WAITS: AtomicI64 = AtomicI64::new(0);

/// A process may make one, and it samples the thread that made it.
pub struct Sampler(());

impl Sampler {
    pub fn new() -> Result<Sampler, Error> {
        let mut timer = null_mut();
        // SAFETY: all zeros is a sigaction and a sigevent, and the handler does only what one may.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGPROF, &action, null_mut());

            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = libc::SIGPROF;
            event.sigev_notify_thread_id = libc::gettid();
            if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0 {
                return Err(io::Error::last_os_error().into());
            }
        }
        TIMER.store(timer, Relaxed);
        SEED.store(fastrand::u64(..), Relaxed);
        Ok(Sampler(()))
    }

    /// Runs `work`, and gives the address of the instruction at each sample.
    pub fn sample(&mut self, work: impl FnOnce()) -> Vec<u64> {
        TAKEN.store(0, Relaxed);
        has_waited();
        IS_ON.store(true, Relaxed);
        // Any time from now, or the start of the work would be passed over.
        set_timer(1..GAP.end);
        IS_IN_WORK.store(true, SeqCst);
        work();
        IS_IN_WORK.store(false, SeqCst);
        IS_ON.store(false, Relaxed);
        set_timer(0..1);
        let taken = SAMPLES.iter().take(TAKEN.load(Relaxed));
        taken.map(|address| address.load(Relaxed)).collect()
    }
}

/// To a random one of these nanoseconds. Zero stops it.
fn set_timer(gap: Range<i64>) {
    let mut random = fastrand::Rng::with_seed(SEED.load(Relaxed));
    // SAFETY: all zeros is an itimerspec, and the timer exists.
    unsafe {
        let mut setting: libc::itimerspec = mem::zeroed();
        setting.it_value.tv_nsec = random.i64(gap);
        libc::timer_settime(TIMER.load(Relaxed), 0, &setting, null_mut());
    }
    SEED.store(random.get_seed(), Relaxed);
}

/// Whether this thread has slept or waited since it last asked.
fn has_waited() -> bool {
    // SAFETY: all zeros is an rusage, and the call only fills it in.
    let waits = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw
    };
    WAITS.swap(waits, Relaxed) != waits
}

/// A signal cuts a sleep short, so samples can't tell how long one is. They are of time on the CPU.
extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    if !IS_ON.load(Relaxed) {
        return;
    }
    // SAFETY: with SA_SIGINFO, that is the interrupted thread's context.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    #[cfg(target_arch = "x86_64")]
    let address = registers.gregs[libc::REG_RIP as usize] as u64;
    #[cfg(target_arch = "aarch64")]
    let address = registers.pc;
    if has_waited() {
        // The work starts anew, and may be shorter than the least gap.
        return set_timer(1..GAP.end);
    }
    if IS_IN_WORK.load(Relaxed)
        && let Some(sample) = SAMPLES.get(TAKEN.fetch_add(1, Relaxed))
    {
        sample.store(address, Relaxed);
    }
    set_timer(GAP);
}

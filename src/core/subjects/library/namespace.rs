//! Gives each library a linker namespace of its own, with its own copy of every dependency.
//!
//! With `dlopen`, whatever the flags, two builds share any dependency with the same soname, and one
//! silently runs the other's code. `dlmopen` separates them, but also gives each its own C library,
//! and those copies don't know of each other. What that breaks is mended here.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use super::Dependency;

/// Thread-specific keys set aside for each C library. glibc allocates their storage in such blocks.
const KEYS_EACH: u32 = 32;

/// Never unloaded.
pub struct Namespace {
    libc: Handle,
    library: Handle,
}

impl Namespace {
    pub fn load(path: &OsStr, dependencies: &[Dependency]) -> Result<Namespace, String> {
        make_loader_expect_threads()?;
        let libc = Handle::open(libc::LM_ID_NEWLM, "libc.so.6".as_ref())?;
        libc.skip_others_keys();
        libc.expect_threads();
        let open = |file: &OsStr| Handle::open(libc.namespace(), file);
        // One that only loads together with its user is left to the loader.
        let own_copies: Vec<_> = dependencies.iter().map(|it| open(&it.path).ok()).collect();
        let library = open(path);
        // The loader takes a loaded file for a dependency only if its soname is the name needed.
        for (Dependency { needed, path }, own) in dependencies.iter().zip(own_copies) {
            if own.is_some() && own != open(needed.as_ref()).ok() {
                return Err(format!(
                    "it would not run its own {}; link that with -Wl,-soname,{needed}",
                    path.display()
                ));
            }
        }
        Ok(Namespace {
            library: library?,
            libc,
        })
    }

    /// # Safety
    /// `F` is the type of the function called `name`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller vouches for the type.
        unsafe { self.library.function(name) }
    }

    /// Sets up this thread's locale tables, which a C library only does for threads that it starts.
    pub fn adopt_thread(&self) {
        type UseLocale = unsafe extern "C" fn(isize) -> isize;
        const GLOBAL_LOCALE: isize = -1;
        // SAFETY: that is uselocale's type and LC_GLOBAL_LOCALE's value.
        unsafe {
            self.libc
                .function("uselocale")
                .map(|f: UseLocale| f(GLOBAL_LOCALE))
        };
    }
}

/// The loader locks with this program's C library, which wakes no waiter on unlocking until it has
/// started a thread itself. A library's thread that waited while the next library was loaded would
/// sleep for ever, as Go's runtime did: it starts threads from its constructor on.
fn make_loader_expect_threads() -> Result<(), String> {
    let thread = std::thread::Builder::new().spawn(|| {});
    let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
    thread.join().expect("it does nothing");
    Ok(())
}

#[derive(PartialEq)]
struct Handle(NonNull<c_void>);

// SAFETY: a handle is only passed to the loader, which locks.
unsafe impl Sync for Handle {}

impl Handle {
    fn open(namespace: libc::Lmid_t, file: &OsStr) -> Result<Handle, String> {
        let file = CString::new(file.as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: running the library's initialisers is what the user asked for. After a failure
        // dlerror gives a string.
        unsafe {
            let handle = libc::dlmopen(namespace, file.as_ptr(), libc::RTLD_NOW);
            let error = || {
                CStr::from_ptr(libc::dlerror())
                    .to_string_lossy()
                    .into_owned()
            };
            NonNull::new(handle).map(Handle).ok_or_else(error)
        }
    }

    fn namespace(&self) -> libc::Lmid_t {
        let mut id = libc::LM_ID_NEWLM;
        // SAFETY: the handle is open, and this request writes one Lmid_t.
        unsafe { libc::dlinfo(self.0.as_ptr(), libc::RTLD_DI_LMID, (&raw mut id).cast()) };
        id
    }

    /// # Safety
    /// `F` is the type of the function called `name`.
    unsafe fn function<F: Copy>(&self, name: &str) -> Option<F> {
        const { assert!(size_of::<F>() == size_of::<*mut c_void>()) };
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe {
            let address = NonNull::new(libc::dlsym(self.0.as_ptr(), name.as_ptr()))?;
            Some(std::mem::transmute_copy(&address))
        }
    }

    /// Every C library numbers its thread-specific keys from zero, yet a thread has one array for
    /// them all: two OpenSSLs would read each other's state. So each starts at a block of its own.
    fn skip_others_keys(&self) {
        static NEXT_BLOCK: AtomicU32 = AtomicU32::new(1);
        type Create = unsafe extern "C" fn(*mut libc::pthread_key_t, *const c_void) -> c_int;
        // SAFETY: that is its type; it writes one key, and takes null for no destructor.
        unsafe {
            if let Some(create) = self.function::<Create>("pthread_key_create") {
                for _ in 0..NEXT_BLOCK.fetch_add(1, Ordering::Relaxed) * KEYS_EACH {
                    create(&mut 0, null());
                }
            }
        }
    }

    /// A C library that has never started a thread may skip its locks, so it starts one.
    fn expect_threads(&self) {
        type Start = extern "C" fn(*mut c_void) -> *mut c_void;
        type Create =
            unsafe extern "C" fn(*mut libc::pthread_t, *const c_void, Start, *mut c_void) -> c_int;
        type Join = unsafe extern "C" fn(libc::pthread_t, *mut *mut c_void) -> c_int;
        extern "C" fn nothing(_: *mut c_void) -> *mut c_void {
            null_mut()
        }
        let mut thread = 0;
        // SAFETY: those are their types, and only a thread that was created is joined.
        unsafe {
            if let Some(create) = self.function::<Create>("pthread_create")
                && let Some(join) = self.function::<Join>("pthread_join")
                && create(&mut thread, null(), nothing, null_mut()) == 0
            {
                join(thread, null_mut());
            }
        }
    }
}

//! Finds a loaded library's functions, and holds the objects that they make.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use super::api::Api;
use super::namespace::Namespace;
use crate::ops::Op;

/// One of a library's own objects.
pub type Ptr = *mut c_void;

pub struct Symbols<'a> {
    pub namespace: Namespace,
    pub api: &'a Api,
}

impl Symbols<'_> {
    /// The function called `name`, after the library's prefix.
    ///
    /// # Safety
    /// `F` is that function's type.
    pub unsafe fn named<F: Copy>(&self, name: &str) -> Result<F, String> {
        let name = format!("{}{name}", self.api.prefix);
        // SAFETY: the caller vouches for the type.
        unsafe { self.namespace.function(&name) }.ok_or_else(|| format!("it has no {name}"))
    }

    /// The first function of an operation, unless the library lacks that.
    ///
    /// # Safety
    /// `F` is that function's type.
    pub unsafe fn of<F: Copy>(&self, op: Op) -> Result<Option<F>, String> {
        // SAFETY: the caller vouches for the type.
        self.api
            .function(op)
            .map(|name| unsafe { self.named(name) })
            .transpose()
    }

    /// What a function such as `sodium_version_string` returns.
    ///
    /// # Safety
    /// Its type is `const char *(void)`.
    pub unsafe fn text_of(&self, name: &str) -> Option<String> {
        // SAFETY: the caller vouches for the type.
        unsafe { text(self.named::<unsafe extern "C" fn() -> _>(name).ok()?()) }
    }
}

/// # Safety
/// `string` is null or a C string.
pub unsafe fn text(string: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for the string.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into())
}

/// Declares a struct of C functions as their header does, with `NAMES` that lists them and `find`
/// that looks them all up. Whoever calls one vouches for its declaration.
macro_rules! functions {
    (struct $table:ident { $(fn $name:ident($($argument:tt)*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        struct $table {
            $($name: unsafe extern "C" fn($($argument)*) $(-> $result)?,)*
        }

        impl $table {
            const NAMES: &[&str] = &[$(stringify!($name)),*];

            fn find(symbols: &Symbols) -> Result<$table, String> {
                // SAFETY: a type can only be wrong once its function is called.
                unsafe { Ok($table { $($name: symbols.named(stringify!($name))?,)* }) }
            }
        }
    };
}
pub(super) use functions;

/// An object that is freed with a function of its library, which returns an `R`.
pub struct Owned<R = ()>(NonNull<c_void>, unsafe extern "C" fn(Ptr) -> R);

impl<R> Owned<R> {
    /// `None` for a null object.
    ///
    /// # Safety
    /// `free` is the function that frees `object`, and nothing else will.
    pub unsafe fn new(object: Ptr, free: unsafe extern "C" fn(Ptr) -> R) -> Option<Owned<R>> {
        Some(Owned(NonNull::new(object)?, free))
    }

    /// The object that `make` stores through its argument, if it says that it succeeded.
    ///
    /// # Safety
    /// As for [`Owned::new`].
    pub unsafe fn made(
        free: unsafe extern "C" fn(Ptr) -> R,
        make: impl FnOnce(*mut Ptr) -> bool,
    ) -> Option<Owned<R>> {
        let mut object = std::ptr::null_mut();
        // SAFETY: the caller vouches for the pair.
        make(&mut object).then(|| unsafe { Owned::new(object, free) })?
    }

    pub fn get(&self) -> Ptr {
        self.0.as_ptr()
    }
}

impl<R> Drop for Owned<R> {
    fn drop(&mut self) {
        // SAFETY: the object was paired with the function that frees it.
        unsafe { self.1(self.get()) };
    }
}

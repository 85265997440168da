//! Only glibc can keep two builds of a library apart.
#![allow(unsafe_code)]

use std::ffi::OsStr;

use super::Dependency;

pub enum Namespace {}

impl Namespace {
    pub fn load(_path: &OsStr, _dependencies: &[Dependency]) -> Result<Namespace, String> {
        Err("--lib needs Linux with glibc".to_owned())
    }

    /// # Safety
    /// There is nothing to uphold.
    pub unsafe fn function<F: Copy>(&self, _name: &str) -> Option<F> {
        match *self {}
    }

    pub fn adopt_thread(&self) {}
}

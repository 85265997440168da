//! Only Linux has `perf_event_open`.

use std::io;

use super::{Event, Reading};

pub enum Counter {}

impl Counter {
    pub fn open(_event: Event) -> io::Result<Counter> {
        Err(io::Error::from_raw_os_error(libc::ENOSYS))
    }

    pub fn read(&mut self) -> Option<Reading> {
        match *self {}
    }
}

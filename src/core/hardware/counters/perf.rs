use std::io;

use perf_event::events::Hardware;
use perf_event::{Builder, ReadFormat};

use super::{Event, Reading};

pub struct Counter(perf_event::Counter);

impl Counter {
    pub fn open(event: Event) -> io::Result<Counter> {
        let event = match event {
            Event::Cycles => Hardware::CPU_CYCLES,
            Event::Instructions => Hardware::INSTRUCTIONS,
            Event::BranchMisses => Hardware::BRANCH_MISSES,
            Event::CacheMisses => Hardware::CACHE_MISSES,
        };
        let mut builder = Builder::new(event);
        builder.read_format(ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING);
        builder.enabled(true).build().map(Counter)
    }

    pub fn read(&mut self) -> Option<Reading> {
        let data = self.0.read_full().ok()?;
        Some(Reading {
            count: data.count(),
            enabled: data.time_enabled()?,
            running: data.time_running()?,
        })
    }
}

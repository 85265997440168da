//! Which CPUs there are, and which of them to measure on.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::hardware::{scheduler, setting};

/// The unit of `/proc/stat`.
const TICK: Duration = Duration::from_millis(10);

/// The CPUs that this process may use.
#[derive(Clone, Debug)]
pub struct Topology {
    slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct Slot {
    cpu: u32,
    /// The CPUs of its physical core, itself among them, allowed or not.
    core: Vec<u32>,
    /// Higher for the faster kind of core in a hybrid CPU.
    capacity: u32,
}

impl Topology {
    pub fn detect() -> Topology {
        let list = |path: &str| setting(path).and_then(|text| cpu_list(&text));
        let efficiency_cores = list("/sys/devices/cpu_atom/cpus").unwrap_or_default();
        let slot = |cpu| {
            let folder = format!("/sys/devices/system/cpu/cpu{cpu}");
            let capacity = setting(format!("{folder}/cpu_capacity"));
            let capacity = capacity.and_then(|it| it.parse().ok()).unwrap_or(1);
            Slot {
                cpu,
                core: list(&format!("{folder}/topology/thread_siblings_list")).unwrap_or(vec![cpu]),
                capacity: if efficiency_cores.contains(&cpu) {
                    0
                } else {
                    capacity
                },
            }
        };
        let slots = scheduler::allowed_cpus().into_iter().map(slot).collect();
        Topology { slots }
    }

    /// The threads that can run at once: the allowed CPUs, less what a cgroup's quota withholds.
    pub fn max_threads() -> u32 {
        std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
    }

    pub fn cpus(&self) -> Option<u32> {
        Some(self.slots.len() as u32).filter(|&count| count > 0)
    }

    pub fn cores(&self) -> Option<u32> {
        let cores: BTreeSet<_> = self.slots.iter().map(|slot| &slot.core).collect();
        Some(cores.len() as u32).filter(|&count| count > 0)
    }

    /// Every CPU, the best first: one a core before any sibling, the fastest kind of core before
    /// the others, and then the idlest core. Loads are by CPU.
    fn ranked(&self, loads: &BTreeMap<u32, u64>) -> Vec<u32> {
        let load = |cpu: &u32| loads.get(cpu).copied().unwrap_or(0);
        let mut slots: Vec<&Slot> = self.slots.iter().collect();
        // Ties go to the highest number: CPU 0 takes more than its share of interrupts.
        slots.reverse();
        slots.sort_by_key(|slot| {
            let core_load: u64 = slot.core.iter().map(load).sum();
            (
                std::cmp::Reverse(slot.capacity),
                load(&slot.cpu) + core_load,
            )
        });
        let mut taken = BTreeSet::new();
        let (firsts, siblings): (Vec<&Slot>, _) =
            slots.into_iter().partition(|slot| taken.insert(&slot.core));
        firsts
            .iter()
            .chain(&siblings)
            .map(|slot| slot.cpu)
            .collect()
    }
}

/// Places each measuring process on the CPUs that others have lately used least.
pub struct Placer {
    topology: Topology,
    ticks: BTreeMap<u32, u64>,
    /// Others' use of each CPU, in milliseconds, with older use fading.
    loads: BTreeMap<u32, u64>,
    /// Our own use since `ticks` was read.
    own: BTreeMap<u32, Duration>,
}

impl Placer {
    /// Starts watching the load.
    pub fn new() -> Placer {
        Placer {
            topology: Topology::detect(),
            ticks: busy_ticks(),
            loads: BTreeMap::new(),
            own: BTreeMap::new(),
        }
    }

    /// A CPU for each thread; fewer where threads can't be pinned.
    pub fn place(&mut self, threads: u32) -> Vec<u32> {
        let now = busy_ticks();
        for (cpu, ticks) in &now {
            let ticks = ticks.saturating_sub(*self.ticks.get(cpu).unwrap_or(ticks));
            let own = self.own.remove(cpu).unwrap_or_default();
            let others = (TICK * ticks as u32).saturating_sub(own);
            let load = self.loads.entry(*cpu).or_default();
            *load = *load / 2 + others.as_millis() as u64;
        }
        self.ticks = now;
        let mut cpus = self.topology.ranked(&self.loads);
        cpus.truncate(threads as usize);
        cpus
    }

    /// Notes that our own process used each of `cpus` for `time`, which is no reason to leave them.
    pub fn used(&mut self, cpus: &[u32], time: Duration) {
        self.own.extend(cpus.iter().map(|&cpu| (cpu, time)));
    }

    /// Notes that `cpu`'s core was shared for `time` with something that the kernel doesn't show.
    /// That is a reason to try an idle CPU, but none to move to a busy one.
    pub fn found_crowded(&mut self, cpu: u32, time: Duration) {
        *self.loads.entry(cpu).or_default() += time.as_millis() as u64 / 2;
    }
}

fn busy_ticks() -> BTreeMap<u32, u64> {
    let stat = setting("/proc/stat").unwrap_or_default();
    stat.lines().filter_map(busy_ticks_of).collect()
}

fn busy_ticks_of(line: &str) -> Option<(u32, u64)> {
    let (cpu, columns) = line.strip_prefix("cpu")?.split_once(' ')?;
    let ticks: Vec<u64> = columns.split(' ').map_while(|it| it.parse().ok()).collect();
    let [user, nice, system, _idle, _waiting, irq, softirq, steal, ..] = ticks[..] else {
        return None;
    };
    Some((
        cpu.parse().ok()?,
        user + nice + system + irq + softirq + steal,
    ))
}

/// Reads the kernel's `0-3,8`.
fn cpu_list(text: &str) -> Option<Vec<u32>> {
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<u32>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two fast cores with two threads each, then an efficiency core.
    fn hybrid(allowed: &[u32]) -> Topology {
        let slot = |&cpu: &u32| Slot {
            cpu,
            core: cpu_list(["0-1", "2,3", "4"][cpu as usize / 2]).unwrap(),
            capacity: u32::from(cpu < 4),
        };
        let slots = allowed.iter().map(slot).collect();
        Topology { slots }
    }

    #[test]
    fn threads_fill_cores_before_siblings() {
        let topology = hybrid(&[0, 1, 2, 3, 4]);
        assert_eq!(topology.ranked(&BTreeMap::new()), [3, 1, 4, 2, 0]);
        assert_eq!((topology.cpus(), topology.cores()), (Some(5), Some(3)));
    }

    #[test]
    fn a_busy_sibling_counts_even_outside_the_mask() {
        let loads = BTreeMap::from([(2, 100)]);
        assert_eq!(hybrid(&[1, 3]).ranked(&loads), [1, 3]);
    }

    #[test]
    fn a_busy_fast_core_is_not_swapped_for_another_kind() {
        let loads = BTreeMap::from([(0, 100)]);
        assert_eq!(hybrid(&[0, 4]).ranked(&loads), [0, 4]);
    }

    #[test]
    fn only_the_lines_of_single_cpus_are_read() {
        assert_eq!(
            busy_ticks_of("cpu7 1 2 4 900 900 8 16 32 0 0"),
            Some((7, 63))
        );
        assert_eq!(busy_ticks_of("cpu  1 2 4 900 900 8 16 32 0 0"), None);
    }
}

//! Keeps the processes that a library forks from outliving the worker.
#![allow(unsafe_code)]

use std::fs;

/// Starts a process group, which the parent kills when it is done with this worker, and which the
/// worker kills itself if the parent dies first.
pub fn contain() {
    extern "C" fn kill_group(_: libc::c_int) {
        // SAFETY: kill may be called in a signal handler.
        unsafe { libc::kill(0, libc::SIGKILL) };
    }
    // SAFETY: these calls take plain values, and change only this process's settings.
    unsafe {
        if libc::setpgid(0, 0) == 0 {
            libc::signal(libc::SIGHUP, kill_group as *const () as libc::sighandler_t);
        }
        // The group is not the terminal's, and what a library prints there must not stop it.
        libc::signal(libc::SIGTTOU, libc::SIG_IGN);
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGHUP);
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        }
    }
}

/// Kills even those that have left the group, as daemons do. Each orphan becomes this process's
/// child, so it goes on until there are none.
pub fn kill_all() {
    // SAFETY: waitpid is given no status to write, and kill takes plain values.
    unsafe {
        while libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) >= 0 {
            let killed: Vec<_> = children()
                .filter(|&it| libc::kill(it, libc::SIGKILL) == 0)
                .collect();
            if killed.is_empty() {
                return;
            }
            for child in killed {
                libc::waitpid(child, std::ptr::null_mut(), 0);
            }
        }
    }
}

fn children() -> impl Iterator<Item = libc::pid_t> {
    let own = processes().filter(|&(_, parent)| parent == std::process::id());
    own.map(|(pid, _)| pid as libc::pid_t)
}

/// A process, and all those that descend from it.
pub fn family_of(pid: u32) -> Vec<u32> {
    let all: Vec<_> = processes().collect();
    let mut family = vec![pid];
    let mut searched = 0;
    while let Some(&member) = family.get(searched) {
        family.extend(all.iter().filter(|it| it.1 == member).map(|it| it.0));
        searched += 1;
    }
    family
}

/// Every process, with its parent.
fn processes() -> impl Iterator<Item = (u32, u32)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:\t"));
        Some((pid, parent?.parse().ok()?))
    })
}

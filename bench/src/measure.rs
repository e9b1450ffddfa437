//! Timing commands, and taking medians.

use std::io;
use std::process::Command;
use std::time::Instant;

use crate::Result;

/// In seconds. See [`medians`].
const SLOW: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the largest process among the command and its descendants.
    pub peak_mib: f64,
}

pub fn cost_of(command: &mut Command) -> Result<Cost> {
    // On Linux a child starts out with its parent's peak memory, unless that is reset.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = Instant::now();
    let pid = command.spawn()?.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and both pointers are to live locals.
    let (waited, usage) = unsafe {
        let mut usage = std::mem::zeroed();
        (libc::wait4(pid, &mut status, 0, &mut usage), usage)
    };
    let seconds = start.elapsed().as_secs_f64();
    if waited != pid {
        return Err(io::Error::last_os_error().into());
    }
    if status != 0 {
        return Err(format!("{command:?} failed").into());
    }
    let per_mib = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    Ok(Cost { seconds, peak_mib: usage.ru_maxrss as f64 / f64::from(per_mib) })
}

/// Waits for earlier writes to reach the disk, so that no run pays for the one before it.
pub fn settle() {
    // SAFETY: `sync` takes no arguments and has no preconditions.
    unsafe { libc::sync() }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median cost of each of `N` contestants. They take turns, so that they share any drift.
/// One whose first run takes over [`SLOW`] seconds and is twice as slow as every other is not run again.
pub fn medians<const N: usize>(
    runs: usize,
    mut run: impl FnMut(usize) -> Result<Cost>,
) -> Result<[Cost; N]> {
    let mut costs: [Vec<Cost>; N] = [const { Vec::new() }; N];
    let mut is_out = [false; N];
    for _ in 0..runs {
        for (contestant, costs) in costs.iter_mut().enumerate() {
            if !is_out[contestant] {
                costs.push(run(contestant)?);
            }
        }
        let firsts = costs.each_ref().map(|costs| costs[0].seconds);
        let beaten = |time: f64| firsts.iter().filter(|&&other| 2.0 * other < time).count();
        is_out = firsts.map(|time| N > 2 && time > SLOW && beaten(time) == N - 1);
    }
    Ok(costs.map(|costs| Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds)),
        peak_mib: median(costs.iter().map(|cost| cost.peak_mib)),
    }))
}

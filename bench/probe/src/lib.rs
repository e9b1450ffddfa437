//! What every benchmark program runs. It is a crate of its own so that it is compiled once, and
//! rebuild times are those of the embedder alone.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

/// Measures `size_of`, which looks a name up and gives the file's size, and prints one number.
///
/// The arguments are `hit`, `miss` or `resident`, and a file of names.
pub fn run(size_of: &dyn Fn(&str) -> Option<usize>) {
    let [_, mode, list] = &env::args().collect::<Vec<_>>()[..] else { return };
    if mode == "resident" {
        return println!("{}", resident_kib());
    }
    let list = fs::read_to_string(list).expect("the list of names");
    let names: Vec<_> = list.lines().collect();
    let wrong = names.iter().take(500).find(|name| size_of(name).is_some() != (mode == "hit"));
    assert_eq!(wrong, None, "not a {mode}");

    let mut batches = names.chunks(256).cycle();
    let mut rounds = [0.0; 7].map(|_| {
        let (start, mut count) = (Instant::now(), 0);
        while start.elapsed() < Duration::from_millis(100) {
            for name in batches.next().expect("a name") {
                black_box(size_of(black_box(name)));
                count += 1;
            }
        }
        start.elapsed().as_nanos() as f64 / f64::from(count)
    });
    rounds.sort_by(f64::total_cmp);
    println!("{}", rounds[rounds.len() / 2]);
}

/// Calls `sum_of`, which reads a file and gives its [`sum`], once for each name, and prints the
/// milliseconds that took.
///
/// The arguments are what the sums must add up to, and a file of names.
pub fn once(sum_of: &dyn Fn(&str) -> u64) {
    let [_, expected, list] = &env::args().collect::<Vec<_>>()[..] else { return };
    let list = fs::read_to_string(list).expect("the list of names");
    let start = Instant::now();
    let total: u64 = list.lines().map(sum_of).sum();
    let elapsed = start.elapsed();
    assert_eq!(total.to_string(), *expected, "wrong bytes were read");
    println!("{}", elapsed.as_secs_f64() * 1e3);
}

/// Adds up a byte of each cache line, so that files that are only lent are paged in too.
pub fn sum(bytes: &[u8]) -> u64 {
    bytes.iter().step_by(64).map(|&byte| u64::from(byte)).sum()
}

fn resident_kib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(f64::NAN)
}

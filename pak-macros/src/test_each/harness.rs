// Runs one case. `test_each!` copies this file into each module that it generates, because the
// library may be built without `std`, and a program that has no such tests should not compile it.
//
// The user's crate may be `no_std` or have no prelude, so everything is imported by name.

use ::std::future::{Future, poll_fn};
use ::std::ops::FnOnce;
use ::std::panic::{AssertUnwindSafe, catch_unwind};
use ::std::pin::pin;
use ::std::process::{ExitCode, Termination};
use ::std::result::Result::{Err, Ok};
use ::std::task::Poll;
use ::std::{assert, println};

pub(super) struct Test {
    pub(super) name: &'static str,
    pub(super) location: &'static str,
    /// Whether the case is listed in `fails`.
    pub(super) should_fail: bool,
}

impl Test {
    pub(super) fn run<T: Termination>(&self, function: impl FnOnce() -> T) {
        self.announce();
        let passed = if self.should_fail {
            catch_unwind(AssertUnwindSafe(function)).is_ok_and(is_success)
        } else {
            is_success(function())
        };
        self.check(passed);
    }

    pub(super) async fn run_async<T: Termination>(&self, future: impl Future<Output = T>) {
        self.announce();
        let passed = if self.should_fail {
            let mut future = pin!(future);
            poll_fn(|context| {
                match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
                    Ok(poll) => poll.map(is_success),
                    Err(_panic) => Poll::Ready(false),
                }
            })
            .await
        } else {
            is_success(future.await)
        };
        self.check(passed);
    }

    /// This comes before the test, so that it is also shown for one that aborts or times out.
    fn announce(&self) {
        println!("case: {}\n --> {}", self.name, self.location);
    }

    fn check(&self, passed: bool) {
        if self.should_fail {
            assert!(!passed, "`{}` no longer fails; remove it from `fails`", self.name);
        } else {
            assert!(passed, "`{}` returned an error", self.name);
        }
    }
}

/// An error is printed, as it is when an ordinary test returns it.
fn is_success(outcome: impl Termination) -> bool {
    outcome.report() == ExitCode::SUCCESS
}

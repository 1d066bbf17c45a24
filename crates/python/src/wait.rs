//! Long work beside a caller who stays awake for Ctrl-C.

use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use flatrate_core::{Cancellation, Fault};
use pyo3::prelude::*;

use crate::error::{Error, helper, to_python};

const POLL: Duration = Duration::from_millis(50);
/// After Ctrl-C, work that has not ended in this many polls is left to end by itself.
const POLLS_OF_GRACE: usize = 6;

/// Does `work` on a pool of so many threads, and calls `tick` now and then until it is done.
pub fn wait<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    mut tick: impl FnMut() -> PyResult<()>,
    work: impl FnOnce(&Cancellation) -> flatrate::Result<T> + Send + 'static,
) -> PyResult<T> {
    if threads.is_some_and(|threads| !(1..=1024).contains(&threads)) {
        return Err(Error::new_err("`threads` must be from 1 to 1024"));
    }
    // A pool of its own also works in a forked process, where the global pool has no threads.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(16 << 20)
        .build();
    let pool = pool.map_err(|cause| Error::new_err(cause.to_string()))?;
    let ((sender, receiver), cancellation) = (channel(), Cancellation::default());
    let (receiver, shared) = (Mutex::new(receiver), cancellation.clone());
    pool.spawn(move || drop(sender.send(Fault::catch(|| work(&shared)))));
    let poll = || py.detach(|| receiver.lock().expect("only this thread locks").recv_timeout(POLL));
    let interruption = loop {
        if let Ok(result) = poll() {
            return result.unwrap_or_else(|fault| Err(fault.into())).map_err(|e| to_python(py, e));
        }
        if let Err(interruption) = py.check_signals().and_then(|()| tick()) {
            break interruption;
        }
    };
    cancellation.cancel();
    for _ in 0..POLLS_OF_GRACE {
        if !matches!(poll(), Err(RecvTimeoutError::Timeout)) {
            break;
        }
        helper(py, "_method", "interrupt")?.call0()?;
    }
    Err(interruption)
}

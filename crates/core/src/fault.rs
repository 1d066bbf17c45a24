//! The ends of a run that are not results.

use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a run has no result. Unlike a [`Status`](crate::Status), it is never stored.
///
/// A fault unwinds, so that any method of a model, a loss or a stepper can raise one, and no code
/// between there and [`catch`](Self::catch) can mistake it for a number.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The run's [`Cancellation`] was set.
    Cancelled,
    /// A model or method reported an error of its own.
    Failed(Arc<dyn Error + Send + Sync>),
    /// A model or method panicked, with this message.
    Panicked(String),
}

impl Fault {
    /// Ends the run in hand with `error`.
    pub fn fail(error: impl Into<Box<dyn Error + Send + Sync>>) -> ! {
        Self::Failed(error.into().into()).raise()
    }

    /// Ends the run in hand. Unlike a panic, it prints nothing.
    pub fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }

    /// The result of `action`, or the fault or panic that ended it.
    pub fn catch<T>(action: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(action)).map_err(|payload| match payload.downcast() {
            Ok(fault) => *fault,
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
                Self::Panicked(text.to_owned())
            }
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => formatter.write_str("cancelled"),
            Self::Failed(error) => error.fmt(formatter),
            Self::Panicked(message) => formatter.write_str(message),
        }
    }
}

impl Error for Fault {}

/// Lets one thread stop the runs of others, within a step. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Stops every run that has this cancellation, now and later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Raises [`Fault::Cancelled`] if it was.
    #[inline]
    pub fn check(&self) {
        if self.is_cancelled() {
            Fault::Cancelled.raise();
        }
    }
}

use std::fmt;
use std::path::Path;

use flatrate_core::Fault;

/// Bad input, a file that cannot be used, or a run's fault. The message names the place and the
/// cause.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    fault: Option<Fault>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), fault: None }
    }

    /// For `map_err`: names the file behind a failure.
    pub fn at<E: fmt::Display>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::new(format!("{}: {cause}", path.display()))
    }

    /// A fault in `run`, such as "the run of `gd`", at `place`.
    pub(crate) fn of_fault(fault: Fault, run: &str, place: &str) -> Self {
        let message = match &fault {
            Fault::Cancelled => "cancelled; the finished runs are kept".to_owned(),
            Fault::Failed(cause) => format!("{run} failed at {place}: {cause}"),
            Fault::Panicked(cause) => format!("{run} panicked at {place}: {cause}"),
        };
        Self { message, fault: Some(fault) }
    }

    /// The fault that ended a sweep, as it was raised.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

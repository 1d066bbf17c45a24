//! Python processes that compute trials, and their side of the exchange: a line of JSON each way.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use flatrate_core::{Cancellation, Fault};
use flatrate_harness::{Answer, Remote};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::error::{helper, to_python};
use crate::library::registry;

/// A sweep that ends sooner is not worth a process.
const PATIENCE: Duration = Duration::from_millis(20);

/// The workers of one command. They start when first asked for, and end with this value.
pub struct Workers {
    /// The command, and the line that tells a new worker where the methods are.
    launch: Option<(Vec<String>, String)>,
    first_wanted: OnceLock<Instant>,
    processes: Mutex<HashMap<usize, Arc<Mutex<Process>>>>,
    /// Why no worker can help. The sweep's own first thread then does it all.
    refusal: OnceLock<String>,
}

struct Process {
    child: Child,
    replies: Receiver<String>,
    is_ready: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    records: Vec<String>,
    /// An exception, for `_errors.unpack`.
    raised: Option<String>,
    refusal: Option<String>,
}

impl Workers {
    /// For the methods of a `_library.Library`.
    pub fn new(library: &Bound<PyAny>) -> PyResult<Self> {
        let (launch, refusal) = match library.call_method0("launch") {
            Ok(launch) => (Some(launch.extract()?), OnceLock::new()),
            Err(cause) => (None, cause.value(library.py()).to_string().into()),
        };
        Ok(Self { launch, first_wanted: OnceLock::new(), processes: Mutex::default(), refusal })
    }

    /// A note for the user, if workers were wanted and could not help.
    pub fn note(&self) -> Option<String> {
        let refusal = self.first_wanted.get().and(self.refusal.get())?;
        Some(format!("Python methods ran on one core only, since {refusal}"))
    }

    fn process(&self, worker: usize) -> std::io::Result<Arc<Mutex<Process>>> {
        let mut processes = self.processes.lock().expect("no holder panics");
        if let Some((command, greeting)) =
            self.launch.as_ref().filter(|_| !processes.contains_key(&worker))
        {
            processes.insert(worker, Arc::new(Mutex::new(Process::start(command, greeting)?)));
        }
        Ok(processes[&worker].clone())
    }

    fn refuse(&self, cause: String) {
        self.refusal.get_or_init(|| cause);
    }
}

impl Remote for Workers {
    fn is_ready(&self, worker: usize) -> bool {
        if self.first_wanted.get_or_init(Instant::now).elapsed() < PATIENCE
            || self.refusal.get().is_some()
        {
            return false;
        }
        let greeted = self.process(worker).map(|process| {
            let mut process = process.lock().expect("no holder panics");
            if !process.is_ready {
                match process.replies.recv_timeout(Duration::ZERO) {
                    Err(RecvTimeoutError::Disconnected) => {
                        self.refuse("a worker process ended as it started".into())
                    }
                    reply => process.is_ready = reply.is_ok(),
                }
            }
            process.is_ready
        });
        greeted
            .inspect_err(|cause| self.refuse(format!("no worker process starts: {cause}")))
            .unwrap_or(false)
    }

    fn compute(&self, worker: usize, task: &str, cancellation: &Cancellation) -> Answer {
        let exchanged = match cancellation.is_cancelled() {
            true => Err(Fault::Cancelled),
            false => (self.process(worker).map_err(|cause| Fault::Failed(Arc::new(cause))))
                .and_then(|process| {
                    process.lock().expect("no holder panics").ask(task, cancellation)
                }),
        };
        let Reply { records, raised, refusal } = match exchanged {
            Ok(reply) => reply,
            Err(fault) => return Answer { records: Vec::new(), fault: Some(fault) },
        };
        refusal.into_iter().for_each(|cause| self.refuse(cause));
        let unpack = |packed: String| {
            Python::attach(|py| {
                let unpacked = helper(py, "_errors", "unpack").and_then(|f| f.call1((packed,)));
                Fault::Failed(Arc::new(unpacked.map_or_else(|error| error, PyErr::from_value)))
            })
        };
        Answer { records, fault: raised.map(unpack) }
    }
}

impl Process {
    fn start(command: &[String], greeting: &str) -> std::io::Result<Self> {
        let mut child = Command::new(&command[0])
            .args(&command[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let ((sender, replies), output) = (channel(), child.stdout.take().expect("it is piped"));
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let mut process = Self { child, replies, is_ready: false };
        process.send(greeting)?;
        Ok(process)
    }

    fn send(&mut self, line: &str) -> std::io::Result<()> {
        self.child.stdin.as_mut().expect("it is piped").write_all(format!("{line}\n").as_bytes())
    }

    fn ask(&mut self, task: &str, cancellation: &Cancellation) -> Result<Reply, Fault> {
        // If the worker has gone, so has its output, which is noticed below.
        drop(self.send(task));
        loop {
            match self.replies.recv_timeout(Duration::from_millis(20)) {
                Ok(line) => {
                    return serde_json::from_str(&line).map_err(|e| Fault::Failed(Arc::new(e)));
                }
                Err(_) if cancellation.is_cancelled() => {
                    drop(self.child.kill());
                    return Err(Fault::Cancelled);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let status =
                        self.child.wait().map_or_else(|e| e.to_string(), |s| s.to_string());
                    let cause =
                        std::io::Error::other(format!("its worker process ended ({status})"));
                    return Err(Fault::Failed(Arc::new(cause)));
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

/// Computes tasks in a worker process.
#[pyclass]
pub struct TaskRunner(flatrate_harness::TaskRunner);

#[pymethods]
impl TaskRunner {
    #[new]
    fn new(library: &Bound<PyAny>) -> Self {
        let mut registry = registry(library);
        registry.add_optimizer(flatrate::CONTROL);
        Self(flatrate_harness::TaskRunner::new(registry))
    }

    /// The finished runs, and the exception that ended the next. It raises if it cannot try.
    fn answer(&mut self, py: Python, task: &str) -> PyResult<(Vec<String>, Option<PyErr>)> {
        let answer =
            py.detach(|| -> flatrate::Result<_> { Ok(Fault::catch(|| self.0.answer(task))??) });
        let Answer { records, fault } = answer.map_err(|error| to_python(py, error))?;
        Ok((records, fault.map(|fault| to_python(py, fault.into()))))
    }
}

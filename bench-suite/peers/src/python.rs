//! The Python peers: their environment, one worker process, and the rows that they read.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use flatrate_kernels::Rows;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Result, in_repository};

/// A worker that starts when it is first called.
#[derive(Default)]
pub struct Python {
    worker: Option<(Child, BufReader<ChildStdout>)>,
    has_package: bool,
}

impl Python {
    /// Calls `module.function` from the folder `python` with keyword arguments.
    pub fn call<T: DeserializeOwned>(&mut self, function: &str, arguments: Value) -> Result<T> {
        let (child, replies) = match &mut self.worker {
            Some(worker) => worker,
            absent => absent.insert(start()?),
        };
        let requests = child.stdin.as_mut().ok_or("the Python worker has no input")?;
        writeln!(requests, "{}", json!({ "call": function, "with": arguments }))?;
        let mut reply = String::new();
        replies.read_line(&mut reply)?;
        serde_json::from_str(&reply)
            .map_err(|error| format!("no reply from {function}: {error}").into())
    }

    /// Calls a function of `methods.py` on an experiment, with the Python package of this checkout.
    pub fn package<T: DeserializeOwned>(&mut self, function: &str, experiment: &str) -> Result<T> {
        let python = interpreter()?;
        if !std::mem::replace(&mut self.has_package, true) {
            run(Command::new(&python)
                .args(["-m", "pip", "install", "--quiet"])
                .arg(in_repository("")))?;
        }
        let mut command = Command::new(python);
        command
            .arg(in_repository("bench-suite/peers/python/methods.py"))
            .args([function, experiment]);
        let output = command.stderr(Stdio::inherit()).output()?;
        serde_json::from_slice(&output.stdout)
            .map_err(|error| format!("no reply from {function}: {error}").into())
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it. What is left over is only scratch.
        self.worker.as_mut().map(|(child, _)| child.wait());
        fs::remove_dir_all(in_repository(SCRATCH)).ok();
    }
}

const SCRATCH: &str = "target/peers/scratch";

/// A place for a file that lasts until the comparison ends.
pub fn scratch(name: &str) -> Result<PathBuf> {
    fs::create_dir_all(in_repository(SCRATCH))?;
    Ok(in_repository(SCRATCH).join(name))
}

/// Writes rows as raw numbers, for `common.load`.
pub fn export(rows: &Rows, name: &str) -> Result<PathBuf> {
    let path = scratch(name)?;
    let mut file = BufWriter::new(File::create(&path)?);
    let mut numbers = (0..rows.len()).flat_map(|index| rows.row(index));
    numbers.try_for_each(|number| file.write_all(&number.to_ne_bytes()))?;
    file.flush()?;
    Ok(path)
}

/// Runs a command with its output on standard error.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status =
        command.stdout(std::io::stderr()).status().map_err(|e| format!("{program}: {e}"))?;
    status.success().then_some(()).ok_or_else(|| format!("{program} failed: {status}").into())
}

/// The peers' Python, installed if need be.
fn interpreter() -> Result<PathBuf> {
    let (venv, code) =
        (in_repository("target/peers/venv"), in_repository("bench-suite/peers/python"));
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (requirements, installed) = (code.join("requirements.txt"), venv.join("requirements.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
        eprintln!("installing the peers in target/peers/venv");
        run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        run(Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "-r"])
            .arg(&requirements))?;
        fs::copy(&requirements, &installed)?;
    }
    Ok(python)
}

fn start() -> Result<(Child, BufReader<ChildStdout>)> {
    let mut child = Command::new(interpreter()?)
        .arg(in_repository("bench-suite/peers/python/worker.py"))
        // These two would hold OpenBLAS to an older, slower kernel.
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE")
        .envs([("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1"), ("JAX_PLATFORMS", "cpu")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let replies = BufReader::new(child.stdout.take().ok_or("the Python worker has no output")?);
    Ok((child, replies))
}

//! Facts about the running program and the computer under it.

use std::path::PathBuf;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Error;

/// The share of a limit that a sweep may plan to fill.
const USABLE_SHARE: f64 = 0.8;

/// The file that holds this code, where that is not the running executable.
static LIBRARY: OnceLock<PathBuf> = OnceLock::new();

/// Says that flatrate is loaded from this library, as into an interpreter. Only the first call counts.
pub fn set_library(path: PathBuf) {
    LIBRARY.get_or_init(|| path);
}

/// The version, and a hash of the running executable or [library](set_library). The hash covers the
/// compiler, every dependency and any plug-in, all of which can change a result.
pub fn build_id() -> Result<String, Error> {
    // Kept, since an upgrade may replace the file under a process that goes on with the old code.
    static BUILD: OnceLock<Result<String, Error>> = OnceLock::new();
    let identify = || {
        let path = LIBRARY
            .get()
            .cloned()
            .map_or_else(std::env::current_exe, Ok)
            .map_err(|cause| Error::new(format!("cannot find this program's file: {cause}")))?;
        let hash = Sha256::digest(std::fs::read(&path).map_err(Error::at(&path))?);
        let digits: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(format!("{}+{digits}", env!("CARGO_PKG_VERSION")))
    };
    BUILD.get_or_init(identify).clone()
}

/// The most memory that a sweep may plan to hold.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub bytes: f64,
    /// What sets it.
    pub limit: &'static str,
}

/// Most of the least of the computer's memory, the limit of this process's control group or of one
/// above it (a container, a cluster job), and what `ulimit` leaves.
pub(crate) fn usable_memory() -> Memory {
    static USABLE: OnceLock<Memory> = OnceLock::new();
    if let Some(&usable) = USABLE.get() {
        return usable;
    }
    let [address_space, data] = ulimits();
    if address_space.is_some() {
        // A thread's first allocation reserves address space, which must be counted as taken.
        rayon::broadcast(|_| drop(std::hint::black_box(Box::new(0))));
    }
    let (computer, group, mapped) = measure().unwrap_or((u64::MAX, None, 0));
    let (mut bytes, mut limit) = (computer, "this computer");
    for (cap, name) in [
        (group, "the memory limit of this job or container"),
        (address_space.map(|cap| cap.saturating_sub(mapped)), "the limit `ulimit -v`"),
        (data, "the limit `ulimit -d`"),
    ] {
        if let Some(cap) = cap.filter(|&cap| cap < bytes) {
            (bytes, limit) = (cap, name);
        }
    }
    *USABLE.get_or_init(|| Memory { bytes: USABLE_SHARE * bytes as f64, limit })
}

/// The computer's memory, the control group's limit, and the address space in use.
fn measure() -> Option<(u64, Option<u64>, u64)> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_memory);
    let process = system.process(pid);
    let group = process.and_then(|process| process.cgroup_limits()).map(|cap| cap.total_memory);
    Some((system.total_memory(), group, process.map_or(0, |process| process.virtual_memory())))
}

/// The limits on address space and on data.
fn ulimits() -> [Option<u64>; 2] {
    cfg_select! {
        unix => {
            use rustix::process::{Resource, getrlimit};
            [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
        }
        _ => { [None; 2] }
    }
}

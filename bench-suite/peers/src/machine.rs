//! What the machine is, and the most that one core can do.

use std::ffi::OsStr;
use std::hint::black_box;
use std::process::Command;

use flatrate_kernels::prelude::*;
use serde_json::json;

use crate::Result;
use crate::measure::{Role, Row, best};
use crate::python::Python;

pub fn describe(python: &mut Python) -> Result<Vec<Row>> {
    let cores = std::thread::available_parallelism()?;
    let name = proc_field("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.into());
    let family = proc_field("/proc/cpuinfo", "cpu family").map(|f| format!(" (family {f})"));
    let level = flatrate_kernels::simd::levels()[0].0;
    let rustc = String::from_utf8(Command::new("rustc").arg("--version").output()?.stdout)?;
    let bandwidth = |bytes: usize| format!("{:.0} GB/s", bytes as f64 / read_time(bytes) / 1e9);
    let facts = [
        ("Processor", format!("{name}{}, {cores} cores, {level}", family.unwrap_or_default())),
        ("Compiler", rustc.trim().to_owned()),
        ("Peers", python.call("common.versions", json!({}))?),
        ("One core reads 512 KiB at", bandwidth(1 << 19)),
        ("One core reads 1 GiB at", bandwidth(1 << 30)),
        ("One core's FMA peak", format!("{:.0} GFLOP/s", peak::<6>().max(peak::<12>()) / 1e9)),
    ];
    let row = |(work, who): (&str, String)| Row {
        work: work.into(),
        who,
        role: Role::Fact,
        ..Row::default()
    };
    Ok(facts.map(row).into())
}

/// A field of one of Linux's `name: value` files.
fn proc_field(file: &str, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    let (_, value) = text.lines().find(|line| line.starts_with(name))?.split_once(':')?;
    Some(value.trim().to_owned())
}

/// Starts this program again with a flag and its argument, so that the work's memory is measured
/// alone. Returns the seconds and the peak MiB that [`print_cost`] gave there.
pub fn cost_in_child(flag: &str, argument: impl AsRef<OsStr>) -> Result<(f64, f64)> {
    let output = Command::new(std::env::current_exe()?).arg(flag).arg(argument).output()?;
    let failure = |_| String::from_utf8_lossy(&output.stderr).into_owned();
    Ok(serde_json::from_slice(&output.stdout).map_err(failure)?)
}

/// Prints `seconds` and the most memory that this process has held.
pub fn print_cost(seconds: f64) -> Result<()> {
    let peak = proc_field("/proc/self/status", "VmHWM")
        .ok_or("this system does not report peak memory")?;
    println!("[{seconds}, {}]", peak.trim_end_matches(" kB").parse::<f64>()? / 1024.0);
    Ok(())
}

/// The seconds that it takes only to add up this many contiguous bytes.
pub fn read_time(bytes: usize) -> f64 {
    let strips = vec![Strip::ONE; bytes / size_of::<Strip>()];
    // Some processors need several streams at once to reach their bandwidth.
    let time = |streams| best(|| dispatch!(simd => add_up(simd, black_box(&strips), streams))).0;
    [1, 2, 4].map(time).into_iter().fold(f64::INFINITY, f64::min)
}

#[inline(always)]
fn add_up<S: Simd>(simd: S, strips: &[Strip], streams: usize) -> [f64; VECTORS] {
    let (mut sums, each) = ([splat(simd, 0.0); VECTORS], strips.len() / streams);
    for index in 0..each {
        for stream in 0..streams {
            for (k, sum) in sums.iter_mut().enumerate() {
                *sum += strips[stream * each + index].load(simd, k);
            }
        }
    }
    sums.map(|sum| sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7])
}

/// Floating-point operations a second, from `CHAINS` independent multiply-adds.
fn peak<const CHAINS: usize>() -> f64 {
    const ROUNDS: usize = 1 << 20;
    let (seconds, _) = best(|| {
        dispatch!(simd => {
            let (mut chains, factor) = black_box(([splat(simd, 1.0); CHAINS], splat(simd, 0.5)));
            for _ in 0..ROUNDS {
                for chain in &mut chains {
                    *chain = chain.mul_add(factor, factor);
                }
            }
            black_box(chains.map(|chain| chain.to_array()));
        });
    });
    (2 * LANES * CHAINS * ROUNDS) as f64 / seconds
}

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use flatrate::fit::{self, Columns, Dataset, Model, Options};
use flatrate_core::Seed;
use serde_json::json;

use super::{Case, draw};
use crate::Result;
use crate::machine::{cost_in_child, print_cost};
use crate::measure::{Row, Timing, best, once};
use crate::python::{Python, scratch};

pub const CASE: Case = Case {
    name: "csv",
    title: "Reading a large CSV",
    method: "Ten million rows of four numbers with all their digits, from the page cache, by \
        `Dataset::read` and by `pandas.read_csv`. The answer is each column's sum of squares. The \
        memory is the peak of a process that reads the file and fits `glm` at p = 2 to it. Beside the \
        numbers, a Hessian holds one more for each row.",
    by_default: true,
    measure,
};

/// The flag with which the driver starts itself, to measure a process's memory.
pub const CHILD: &str = "--fit-one-file";
const ROWS: usize = 10_000_000;

fn measure(python: &mut Python) -> Result<Vec<Row>> {
    let path = scratch("large.csv")?;
    write(&path)?;
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (reading, data) = one_core.install(|| best(|| read(&path)));
    let squares = sums_of_squares(data?);
    let peers: Vec<Timing> = python.call("fitting.read_csv", json!({ "path": path }))?;
    let (fitting, peak) = cost_in_child(CHILD, &path)?;
    fs::remove_file(path)?;

    let mut table = Row::ours("Reading", reading).with_peers(&peers, &squares, 1.0)?;
    let memory = Row::ours("Peak memory", peak).measured_in("MiB");
    let numbers = (ROWS * squares.len() * size_of::<f64>()) as f64 / f64::from(1 << 20);
    let numbers = memory.yardstick("the numbers alone", numbers, None);
    table.extend([Row::ours("The fit that follows", fitting), memory, numbers]);
    Ok(table)
}

fn write(path: &Path) -> Result<()> {
    let rows = draw("glm", &[1.0, -0.5, 0.25], ROWS, Seed::new(1))?;
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "a,b,c,y")?;
    for index in 0..ROWS {
        rows.row(index)
            .zip([',', ',', ',', '\n'])
            .try_for_each(|(x, end)| write!(file, "{x}{end}"))?;
    }
    // Writing back would otherwise compete with whoever reads first.
    Ok(file.into_inner()?.sync_all()?)
}

fn read(path: &Path) -> Result<Dataset> {
    Dataset::read(path, &Columns { response: Some("y".into()), ..Columns::default() })
}

fn sums_of_squares(data: Dataset) -> [f64; 4] {
    let mut sums = [0.0; 4];
    for index in 0..data.rows().len() {
        sums.iter_mut().zip(data.rows().row(index)).for_each(|(sum, x)| *sum += x * x);
    }
    sums
}

/// Prints the seconds that the fit takes, and the peak MiB.
pub fn child(path: &str) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (data, options) = (read(Path::new(path))?, Options::new(Model::Glm { power: 2 }));
    let (seconds, found) = once(|| fit::fit(data, &options, &flatrate::registry()));
    if !found?.status.is_success() {
        return Err("the fit failed".into());
    }
    print_cost(seconds)
}

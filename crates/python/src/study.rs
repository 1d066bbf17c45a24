//! Runs an experiment, or opens its folder.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use flatrate::console::Bar;
use flatrate::report::{self, folder, tidy};
use flatrate_harness::spec::Spec;
use flatrate_harness::{
    Analysis, Directory, Experiment, Overrides, Records, Shard, Sweep, build_id,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::given;
use crate::error::{Error, to_python};
use crate::library::registry;
use crate::wait::wait;
use crate::workers::Workers;

/// An experiment's runs and their analysis.
#[pyclass(frozen)]
pub struct Results {
    analysis: Analysis,
    records: Records,
    /// The runs that were not stored already.
    #[pyo3(get)]
    computed: usize,
    /// What the command would have said beside its results.
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Results {
    fn trials_csv(&self, py: Python) -> PyResult<String> {
        let csv = || tidy::trials_csv(&self.analysis, &self.records);
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(|e| to_python(py, e.into()))?;
        Ok(py.detach(|| pool.install(csv)))
    }

    fn rates_csv(&self) -> String {
        tidy::rates_csv(&self.analysis.findings)
    }

    /// The data of the figure of errors, and of that of the costs.
    fn figure_csvs(&self) -> [String; 2] {
        report::figures(&self.analysis).map(|drawing| drawing.csv)
    }

    fn summary(&self) -> String {
        report::summary(&self.analysis)
    }

    fn html(&self) -> String {
        report::overview(&self.analysis)
    }
}

/// The arguments of `flatrate.run`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    out: Option<PathBuf>,
    threads: Option<usize>,
    seed: Option<u64>,
    trials: Option<usize>,
    shard: Option<String>,
    overwrite: bool,
}

/// Computes what is missing of an experiment, which is a dict, a path or a built-in name.
/// `progress` is called now and then with the share that is done.
#[pyfunction]
pub fn run(
    experiment: &Bound<PyAny>,
    options: Options,
    library: &Bound<PyAny>,
    progress: &Bound<PyAny>,
) -> PyResult<Results> {
    let py = library.py();
    let Options { out, threads, seed, trials, shard, overwrite } = options;
    let shard: Option<Shard> =
        shard.map(|text| text.parse()).transpose().map_err(Error::new_err)?;
    let (registry, overrides) = (registry(library), Overrides { seed, trials, largest_n: None });
    let stated = match experiment.is_instance_of::<PyDict>() {
        true => Ok(given(experiment, "the experiment", "experiment")?),
        false => Err(experiment.extract::<PathBuf>()?),
    };
    let build = || -> flatrate::Result<Experiment> {
        match stated {
            Ok(table) => Ok(Experiment::new(
                &overrides.apply(Spec::read(&table, "experiment")?)?,
                &registry,
            )?),
            Err(path) => flatrate::load_experiment(&path, &registry, overrides),
        }
    };
    let built = flatrate_core::Fault::catch(build).unwrap_or_else(|fault| Err(fault.into()));
    let experiment = built.map_err(|error| to_python(py, error))?;
    let code: HashMap<String, Vec<u8>> = library.call_method0("files")?.extract()?;
    let (workers, bar) = (Workers::new(library)?, Arc::new(Bar::new(experiment.cost())));
    bar.label(&experiment.plan().name);

    // This thread holds the folder, so Ctrl-C frees it even if a method never comes back.
    let part = shard.unwrap_or(Shard::WHOLE);
    let prepare = || -> flatrate::Result<_> {
        experiment.check_memory(part)?;
        let Some(out) = out else { return Ok((None, Records::default())) };
        let directory = Directory::create(&out, &experiment, &build_id()?, overwrite)?;
        code.iter().try_for_each(|(path, bytes)| directory.keep_code(path, bytes))?;
        let records = directory.records()?;
        Ok((Some(directory), records))
    };
    let (directory, mut records) = py.detach(prepare).map_err(|error| to_python(py, error))?;

    let shown = bar.clone();
    let tick = move || progress.call1((shown.fraction(),)).map(drop);
    let mut results = wait(py, threads, tick, move |cancellation| {
        let cancellation = cancellation.clone();
        let sweep = Sweep { shard: part, progress: &*bar, cancellation, remote: Some(&workers) };
        let computed = sweep.run(&experiment, &mut records)?.computed;
        let notes = folder::unused_notes(&records).chain(workers.note()).collect();
        Ok(Results {
            analysis: Analysis::of(experiment.plan(), &records),
            records,
            computed,
            notes,
        })
    })?;
    let Some(directory) = directory.filter(|_| shard.is_none()) else { return Ok(results) };
    wait(
        py,
        threads,
        || Ok(()),
        move |_| {
            results.notes.extend(folder::write(
                &directory,
                &results.analysis,
                &results.records,
                false,
            )?);
            Ok(results)
        },
    )
}

/// Opens a folder of results. It reads no code, and writes nothing.
#[pyfunction]
pub fn load(py: Python, path: PathBuf) -> PyResult<Results> {
    wait(
        py,
        None,
        || Ok(()),
        move |_| {
            let directory = Directory::open(&path)?;
            let records = directory.records()?;
            let analysis = Analysis::of(&directory.manifest().plan, &records);
            let notes = folder::way_back(&directory).into_iter().collect();
            Ok(Results { analysis, records, computed: 0, notes })
        },
    )
}

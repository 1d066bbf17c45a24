//! The folder of an experiment's results.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flatrate_core::Registry;

use crate::folder::set_aside;
use crate::manifest::require_known_format;
use crate::spec::Spec;
use crate::store::fresh_path;
use crate::{
    Contents, Error, Experiment, FORMAT_VERSION, Folder, Key, Manifest, Plan, Records, Request,
};

pub(crate) const MANIFEST: &str = "manifest.json";
const RECORDS: &str = "records";
/// Holds an empty file for each name in the folder that flatrate made, and so may replace.
pub(crate) const OWNED: &str = "records/owned";
/// The manifest of the report in the folder, which an unfinished run leaves in place.
pub(crate) const REPORTED: &str = "records/reported.json";
pub(crate) const TRIALS: &str = "trials.csv";
pub(crate) const RATES: &str = "rates.csv";
/// A folder in which one of these is someone else's is refused before any computing.
pub const MAIN_OUTPUTS: [&str; 4] = [TRIALS, RATES, "index.html", MANIFEST];

/// A folder of results. Many processes may write to it at once.
#[derive(Debug)]
pub struct Directory {
    root: PathBuf,
    manifest: Manifest,
    /// Keeps other runs out while this one computes.
    _folder: Option<Folder>,
    previous: Option<Manifest>,
}

impl Directory {
    /// Makes `root` the folder of `experiment`, keeping any records in it. Refuses a folder that
    /// holds other work, unless told to `overwrite` it.
    pub fn create(
        root: &Path,
        experiment: &Experiment,
        build: &str,
        overwrite: bool,
    ) -> Result<Self, Error> {
        let manifest = Manifest {
            format: FORMAT_VERSION,
            build: build.to_owned(),
            source: experiment.source().to_owned(),
            code_folder: experiment.code_folder.clone(),
            plan: experiment.plan().clone(),
        };
        let json = serde_json::to_string_pretty(&manifest).map_err(Error::at(root))? + "\n";
        let stored = fs::read_to_string(root.join(MANIFEST)).unwrap_or_default();
        require_known_format(&stored).map_err(Error::at(&root.join(MANIFEST)))?;
        let previous = Manifest::parse(&stored).ok();
        let contents = |manifest: &Manifest, json: &str| Contents {
            owner: format!("the experiment `{}`", manifest.plan.name),
            settings: Key::of(json).to_string(),
            // How much is finished shows only at the end, in `make_way`.
            extent: Default::default(),
        };
        let request = Request {
            contents: contents(&manifest, &json),
            outputs: &MAIN_OUTPUTS,
            unstamped: previous.as_ref().map(|previous| contents(previous, &stored)),
            overwrite,
        };
        let directory = Self { root: root.to_owned(), manifest, _folder: None, previous };
        let folder = request.take(root, || {
            fs::create_dir_all(root.join(OWNED)).map_err(Error::at(root))?;
            let foreign = MAIN_OUTPUTS.into_iter().filter(|name| !directory.may_write(name));
            match foreign.map(str::to_owned).collect::<Vec<_>>() {
                names if overwrite && !names.is_empty() => drop(set_aside(root, &names)?),
                names => names.iter().try_for_each(|name| directory.require_ours(name))?,
            }
            if directory.previous.is_some() && !root.join(REPORTED).exists() {
                directory.replace(&root.join(REPORTED), stored.as_bytes())?;
            }
            // Records of earlier settings stay readable only beside their manifest.
            let archive = root.join(RECORDS).join(format!("manifest-{}.json", Key::of(&json)));
            directory.replace(&archive, json.as_bytes())?;
            directory.write(MANIFEST, json.as_bytes())
        })?;
        Ok(Self { _folder: Some(folder), ..directory })
    }

    /// Opens the results in `root`, whichever build made them.
    pub fn open(root: &Path) -> Result<Self, Error> {
        let path = root.join(MANIFEST);
        let text = fs::read_to_string(&path).map_err(|cause| {
            Error::at(&path)(format!("{cause}; give a folder that `flatrate run` has written, or copy its {REPORTED} here"))
        })?;
        let manifest = Manifest::parse(&text).map_err(Error::at(&path))?;
        Ok(Self { root: root.to_owned(), manifest, _folder: None, previous: None })
    }

    /// Where it is.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What its results came from.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The manifest that [`create`](Self::create) replaced.
    pub fn previous(&self) -> Option<&Manifest> {
        self.previous.as_ref()
    }

    /// The experiment that it was last run with, built by this program.
    pub fn experiment(&self, registry: &Registry) -> Result<Experiment, Error> {
        let Manifest { source, plan, code_folder, .. } = &self.manifest;
        let spec = Spec::parse(source, &format!("{}.toml", plan.name))?;
        let Plan { seed, trials, defaults, .. } = *plan;
        let mut spec = Spec { seed, trials: trials.into(), defaults, ..spec };
        let folder = code_folder.as_ref().unwrap_or(&self.root);
        spec.locate(folder);
        let mut experiment = Experiment::with_source(&spec, source, registry)?;
        experiment.code_folder = code_folder.clone();
        Ok(experiment)
    }

    /// As [`experiment`](Self::experiment), for one that must match the stored runs.
    pub fn stored_experiment(&self, registry: &Registry) -> Result<Experiment, Error> {
        let outline = |plan: &Plan| {
            let sizes: Vec<_> =
                plan.sizes.iter().map(|size| (size.x, size.n, size.start)).collect();
            let points = plan
                .methods
                .iter()
                .map(|method| method.points.iter().map(|point| point.label.clone()).collect());
            (sizes, points.collect::<Vec<Vec<_>>>())
        };
        let experiment = self.experiment(registry)?;
        let (now, then) = (experiment.plan(), &self.manifest.plan);
        let mut methods = now.methods.iter().zip(&then.methods);
        let method = methods.find(|(now, then)| now.fingerprint != then.fingerprint);
        let model = (now.model_fingerprint != then.model_fingerprint).then_some(&now.model);
        if let Some(edited) = model.or(method.map(|(method, _)| &method.label)) {
            return Err(Error::at(&self.root)(format!(
                "the code of `{edited}`, or a library that it uses, has changed since these runs; restore it, or run the experiment again"
            )));
        }
        let cause =
            "its `source` and its `plan` disagree, so it was edited; run the experiment again";
        match outline(now) == outline(then) {
            true => Ok(experiment),
            false => Err(Error::at(&self.root.join(MANIFEST))(cause)),
        }
    }

    /// The manifest's records, as they stand now. Runs added to them are stored here.
    pub fn records(&self) -> Result<Records, Error> {
        Records::load(self.root.join(RECORDS), &self.manifest)
    }

    /// Writes the file `name`, whole or not at all. Refuses to replace a file that flatrate did
    /// not make.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.require_ours(name)?;
        let owned = self.root.join(OWNED);
        let claimed = fs::create_dir_all(&owned).and_then(|()| fs::write(owned.join(name), ""));
        claimed.map_err(Error::at(&self.root))?;
        self.replace(&self.root.join(name), bytes)
    }

    /// Keeps a file that `source` names, at this path from the root, which must be in `records/`.
    pub fn keep_code(&self, path: &str, bytes: &[u8]) -> Result<(), Error> {
        self.replace(&self.root.join(path), bytes)
    }

    /// Writes the file `name` unless it exists: for a file that users are meant to edit.
    pub fn write_once(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        if self.root.join(name).exists() { Ok(()) } else { self.write(name, bytes) }
    }

    /// Whether the file `name` is absent or was made by flatrate.
    pub fn may_write(&self, name: &str) -> bool {
        // In this order, since another shard makes the claim before the file.
        self.root.join(name).symlink_metadata().is_err()
            || self.root.join(OWNED).join(name).exists()
    }

    fn require_ours(&self, name: &str) -> Result<(), Error> {
        let cause = "flatrate did not write this file and will not replace it; \
            move it, or choose another folder";
        self.may_write(name).then_some(()).ok_or_else(|| Error::at(&self.root.join(name))(cause))
    }

    pub(crate) fn replace(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        fs::create_dir_all(self.root.join(RECORDS)).map_err(Error::at(&self.root))?;
        let partial = fresh_path(&self.root.join(RECORDS), "partial");
        let write = || -> io::Result<()> {
            let mut file = fs::File::create_new(&partial)?;
            file.write_all(bytes)?;
            file.sync_data()?;
            fs::rename(&partial, path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&partial))).map_err(Error::at(path))
    }
}

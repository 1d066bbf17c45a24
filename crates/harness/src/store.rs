//! Records in memory, and the append-only logs that keep them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use crate::{Error, FORMAT_VERSION, Key, Manifest, Purpose, Record};

const LOG_ENDING: &str = "records";

/// Finished runs, by fingerprint and trial. The default is empty, and keeps nothing on disk.
#[derive(Debug, Default)]
pub struct Records {
    runs: HashMap<Key, BTreeMap<usize, Record>>,
    logs: Option<Logs>,
    /// What the directory holds beside these.
    pub unused: Unused,
}

/// Stored records that are kept, but are no part of the results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unused {
    /// Made by another build of the program.
    pub other_build: usize,
    /// Made with other settings.
    pub other_settings: usize,
    /// Cut short by a kill or a full disk, or changed since they were written.
    pub damaged: usize,
}

impl Records {
    /// One run, if it is finished.
    pub fn get(&self, key: Key, trial: usize) -> Option<&Record> {
        self.runs.get(&key)?.get(&trial)
    }

    /// The finished runs among the first `trials`, in order, each with its trial number.
    pub fn first(&self, key: Key, trials: usize) -> impl Iterator<Item = (usize, &Record)> {
        let runs = self.runs.get(&key).into_iter().flat_map(move |runs| runs.range(..trials));
        runs.map(|(trial, record)| (*trial, record))
    }

    /// Where one thread puts its runs until they are [merged](Self::merge).
    pub(crate) fn batch(&self) -> Batch {
        let log = self.logs.as_ref().map(|Logs { folder, header }| Log {
            path: fresh_path(folder, LOG_ENDING),
            unwritten: header.clone().into_bytes(),
            file: None,
        });
        Batch { runs: Vec::new(), log }
    }

    /// Takes in a batch once it is on the disk. Network file systems report a full disk only here.
    pub(crate) fn merge(&mut self, batch: Batch) -> Result<(), Error> {
        if let Some(Log { file: Some(file), path, .. }) = &batch.log {
            file.sync_data().map_err(Error::at(path))?;
        }
        for (key, trial, record) in batch.runs {
            self.runs.entry(key).or_default().insert(trial, record);
        }
        Ok(())
    }

    /// All runs of `build` that the logs in `folder` hold, of whatever experiments. New runs will
    /// be logged there.
    pub fn open(folder: PathBuf, build: &str) -> Result<Self, Error> {
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        Self::read(folder, FORMAT_VERSION, build, &|_| true)
    }

    /// The same for the runs of one manifest.
    pub(crate) fn load(folder: PathBuf, manifest: &Manifest) -> Result<Self, Error> {
        let points = manifest.plan.methods.iter().flat_map(|method| &method.points);
        let keys = points.flat_map(|point| &point.keys);
        let wanted: HashSet<Key> =
            keys.flat_map(|key| [*key, key.for_purpose(Purpose::Tuning)]).collect();
        Self::read(folder, manifest.format, &manifest.build, &|key| wanted.contains(&key))
    }

    fn read(
        folder: PathBuf,
        format: u32,
        build: &str,
        is_wanted: &dyn Fn(Key) -> bool,
    ) -> Result<Self, Error> {
        let listed = fs::read_dir(&folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut logs: Vec<PathBuf> =
            if folder.exists() { listed.map_err(Error::at(&folder))? } else { Vec::new() };
        logs.retain(|path| path.extension().is_some_and(|ending| ending == LOG_ENDING));
        logs.sort();
        let header = format!("flatrate records {format} {build}\n");
        let mut records = Self::default();
        for path in &logs {
            records.read_log(path, &header, format, is_wanted).map_err(Error::at(path))?;
        }
        records.logs = Some(Logs { folder, header });
        Ok(records)
    }

    fn read_log(
        &mut self,
        path: &Path,
        header: &str,
        format: u32,
        is_wanted: &dyn Fn(Key) -> bool,
    ) -> std::io::Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        let same_build = line.trim_ascii_end() == header.trim_end().as_bytes();
        loop {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            if !same_build {
                self.unused.other_build += 1;
                continue;
            }
            match parse_line(&line, format) {
                None => self.unused.damaged += 1,
                Some((key, ..)) if !is_wanted(key) => self.unused.other_settings += 1,
                Some((key, trial, record)) => {
                    self.runs.entry(key).or_default().insert(trial, record);
                }
            }
        }
    }
}

/// A line without its newline was cut short, perhaps inside a number that still parses.
fn parse_line(line: &[u8], format: u32) -> Option<(Key, usize, Record)> {
    let mut text = std::str::from_utf8(line).ok()?.strip_suffix('\n')?.trim_end();
    if format > 1 {
        let (fields, checksum) = text.rsplit_once(',')?;
        let is_intact = u32::from_str_radix(checksum, 16) == Ok(crc32fast::hash(fields.as_bytes()));
        text = is_intact.then_some(fields)?;
    }
    let (key, rest) = text.split_once(',')?;
    let (trial, rest) = rest.split_once(',')?;
    Some((Key::parse(key)?, trial.parse().ok()?, Record::parse(rest)?))
}

/// A name that no other writer has. Process numbers repeat across a cluster, so it is random.
pub(crate) fn fresh_path(folder: &Path, ending: &str) -> PathBuf {
    folder.join(format!("{:016x}.{ending}", RandomState::new().hash_one(std::process::id())))
}

#[derive(Debug)]
struct Logs {
    folder: PathBuf,
    header: String,
}

/// The runs of one thread. Each batch has a log of its own, so writers need no lock, and none
/// appends to a torn line.
pub(crate) struct Batch {
    runs: Vec<(Key, usize, Record)>,
    log: Option<Log>,
}

impl Batch {
    /// Adds a run, on disk first. A batch that has failed must get no more.
    pub fn add(&mut self, key: Key, trial: usize, record: Record) -> Result<(), Error> {
        if let Some(log) = &mut self.log {
            log.append(key, trial, &record).map_err(|cause| {
                let advice = "the finished runs are safe, and the same command resumes";
                Error::at(&log.path)(format!("{cause}; {advice}"))
            })?;
        }
        self.runs.push((key, trial, record));
        Ok(())
    }
}

struct Log {
    path: PathBuf,
    unwritten: Vec<u8>,
    file: Option<File>,
}

impl Log {
    fn append(&mut self, key: Key, trial: usize, record: &Record) -> std::io::Result<()> {
        let start = self.unwritten.len();
        write!(self.unwritten, "{key},{trial},{}", record.logged())?;
        let checksum = crc32fast::hash(&self.unwritten[start..]);
        writeln!(self.unwritten, ",{checksum:08x}")?;
        let file = match &mut self.file {
            Some(file) => file,
            absent => absent.insert(File::create_new(&self.path)?),
        };
        file.write_all(&self.unwritten)?;
        self.unwritten.clear();
        Ok(())
    }
}

//! Decides who may write to an output folder, for every command.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Error;

/// Says what the folder holds. Its writers also hold their locks on this file.
const STAMP: &str = ".flatrate";
/// Keeps the outputs that others have replaced.
const EARLIER: &str = "earlier";

/// What a folder holds, or is to hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// Whose results they are, such as "the experiment `mine`".
    pub owner: String,
    /// Two commands may write at once only if this is the same for both.
    pub settings: String,
    /// How much it has of each part, such as the trials of a scenario. Less may not replace more.
    pub extent: BTreeMap<String, usize>,
}

/// A command's wish to write to a folder.
pub struct Request<'a> {
    /// What it will write.
    pub contents: Contents,
    /// The names of its main files. In a folder without an owner, these are someone else's.
    pub outputs: &'a [&'a str],
    /// What the folder's files show it to hold, for one that has no stamp.
    pub unstamped: Option<Contents>,
    /// Whether the user has said to replace whatever is there.
    pub overwrite: bool,
}

/// A folder that this process may write to, for as long as it keeps this value.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    _lock: File,
}

impl Request<'_> {
    /// Takes the folder, or refuses before anything is computed. Unless others are already at work
    /// there on the same contents, `prepare` runs while no one else can enter.
    pub fn take(
        &self,
        root: &Path,
        prepare: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Folder, Error> {
        let path = root.join(STAMP);
        // Before the stamp is made too, so that a refusal leaves nothing behind.
        if !path.exists() && self.unstamped.is_none() {
            self.require_room(root, None)
                .or_else(|refusal| if path.exists() { Ok(()) } else { Err(refusal) })?;
        }
        let unwritable =
            |cause| Error::new(format!("cannot write to the folder {}: {cause}", root.display()));
        fs::create_dir_all(root).map_err(unwritable)?;
        let open = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let mut stamp = open.map_err(unwritable)?;

        // A file system without locks leaves the writers to themselves.
        if !matches!(stamp.try_lock(), Err(TryLockError::WouldBlock)) {
            let held = read(&mut stamp);
            self.require_room(root, held.as_ref().or(self.unstamped.as_ref()))?;
            if held.as_ref() != Some(&self.contents) {
                write(&mut stamp, &self.contents).map_err(unwritable)?;
            }
            prepare()?;
            drop(stamp.unlock());
        }
        drop(stamp.lock_shared());
        match read(&mut stamp) {
            Some(held) if held == self.contents => {
                Ok(Folder { root: root.to_owned(), _lock: stamp })
            }
            _ => Err(Error::at(root)(
                "another run is writing to this folder; wait for it, or choose another --out",
            )),
        }
    }

    fn require_room(&self, root: &Path, held: Option<&Contents>) -> Result<(), Error> {
        let taken = self.outputs.iter().find(|name| root.join(name).symlink_metadata().is_ok());
        let is_reduced =
            |(part, held): (&String, &usize)| self.contents.extent.get(part) < Some(held);
        let reduced = held.and_then(|held| held.extent.iter().find(|part| is_reduced(*part)));
        let cause = match (held, taken) {
            _ if self.overwrite => return Ok(()),
            (Some(held), _) if held.owner != self.contents.owner => {
                format!("it holds {}, and not {}", held.owner, self.contents.owner)
            }
            (Some(held), Some(_)) if let Some((part, _)) = reduced => {
                format!("it holds more of {} than this run would write ({part})", held.owner)
            }
            (None, Some(name)) => {
                format!(
                    "{} is in the way, and this command did not write it",
                    root.join(name).display()
                )
            }
            _ => return Ok(()),
        };
        Err(Error::at(root)(format!("{cause}; choose another --out, or pass --overwrite")))
    }
}

impl Folder {
    /// Where it is.
    pub fn root(&self) -> &Path {
        &self.root
    }
}

/// Moves the files with these names to a new numbered folder under `earlier`, and returns that.
pub(crate) fn set_aside(root: &Path, names: &[String]) -> Result<PathBuf, Error> {
    let earlier = root.join(EARLIER);
    let moved = || -> io::Result<PathBuf> {
        fs::create_dir_all(&earlier)?;
        let mut folders = (1..).map(|number: u64| earlier.join(number.to_string()));
        let folder = folders.find(|folder| !folder.exists()).unwrap_or_default();
        fs::create_dir(&folder)?;
        names.iter().try_for_each(|name| fs::rename(root.join(name), folder.join(name)))?;
        Ok(folder)
    };
    moved().map_err(Error::at(&earlier))
}

fn read(stamp: &mut File) -> Option<Contents> {
    io::Seek::rewind(stamp).ok()?;
    serde_json::from_str(&io::read_to_string(stamp).ok()?).ok()
}

fn write(stamp: &mut File, contents: &Contents) -> io::Result<()> {
    stamp.set_len(0)?;
    io::Seek::rewind(stamp)?;
    stamp.write_all((serde_json::to_string(contents)? + "\n").as_bytes())
}

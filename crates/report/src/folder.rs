//! Writes an experiment's report into its folder.

use flatrate_harness::{Analysis, Directory, MAIN_OUTPUTS, Records, Unused};

use crate::{RESTYLE_SCRIPT, Result, experiment, tidy};

/// Writes `trials.csv`, `rates.csv`, the figures and the page, and returns notes for the user.
/// An unfinished report replaces a more complete one only with `overwrite`.
pub fn write(
    directory: &Directory,
    analysis: &Analysis,
    records: &Records,
    overwrite: bool,
) -> Result<Vec<String>> {
    let trials = tidy::trials_csv(analysis, records);
    let moved = directory.make_way(&trials, analysis.missing.is_empty(), overwrite);
    let moved = moved.map_err(|refusal| match way_back(directory) {
        Some(way_back) => format!("{refusal}.\n{way_back}"),
        None => refusal.to_string(),
    })?;
    let mut notes = Vec::from_iter(
        moved.map(|earlier| format!("The report that was here is now in {}.", earlier.display())),
    );
    directory.write("trials.csv", trials.as_bytes())?;
    drop(trials);
    directory.write("rates.csv", tidy::rates_csv(&analysis.findings).as_bytes())?;
    notes.extend(write_all(directory, experiment::files(analysis, directory.manifest())?)?);
    directory.write_once("restyle.py", RESTYLE_SCRIPT.as_bytes())?;
    Ok(notes)
}

/// How to go on with the results of the folder's report, once another run has begun there.
pub fn way_back(directory: &Directory) -> Option<String> {
    let (earlier, root) = (directory.earlier_manifest()?, directory.root());
    Some(format!(
        "To go back to the results of that report, stop any run, copy {} over {}, and use `flatrate report`.",
        earlier.display(),
        root.join("manifest.json").display()
    ))
}

/// A note on each kind of stored record that does not count.
pub fn unused_notes(records: &Records) -> impl Iterator<Item = String> {
    let Unused { other_build, other_settings, damaged } = records.unused;
    let kinds = [
        (other_build, "come from another build of the program"),
        (other_settings, "have other settings"),
        (damaged, "are cut short or damaged"),
    ];
    let found = kinds.into_iter().filter(|&(count, _)| count > 0);
    found.map(|(count, kind)| format!("{count} stored records {kind}: kept, but not used."))
}

/// Writes files, and returns a note on each that is left out since a user's own file has its name.
pub(crate) fn write_all(
    directory: &Directory,
    files: impl IntoIterator<Item = (String, Vec<u8>)>,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for (name, bytes) in files {
        if directory.may_write(&name) || MAIN_OUTPUTS.contains(&name.as_str()) {
            directory.write(&name, &bytes)?;
        } else {
            notes.push(format!(
                "{name} is not written: the folder has a file of that name that flatrate did not make."
            ));
        }
    }
    Ok(notes)
}

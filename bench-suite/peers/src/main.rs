//! `cargo xtask compare-peers [CASE...]`: times flatrate beside its peers, updates those cases in
//! `results.csv`, and writes `docs/performance.md` from it.
//!
//! To add a case, write a module in `cases` and list it in [`cases::ALL`].

mod cases;
mod machine;
mod measure;
mod page;
mod python;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cases::{ALL, Case};
use flatrate::Result;
use measure::Row;
use python::Python;

/// A path from the root of the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn main() -> ExitCode {
    if std::env::var_os(cases::commands::AS_PROGRAM).is_some() {
        return flatrate::main(&flatrate::registry());
    }
    let names: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match names.as_slice() {
        [flag, rows] if flag == cases::scaling::CHILD => cases::scaling::child(rows),
        [flag, path] if flag == cases::reading::CHILD => cases::reading::child(path),
        _ => match choose(&names) {
            Some(cases) => compare(&cases),
            None => {
                eprintln!("{}", usage());
                return ExitCode::from(2);
            }
        },
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn choose(names: &[String]) -> Option<Vec<&'static Case>> {
    match names {
        [] => Some(ALL.iter().filter(|case| case.by_default).collect()),
        [name] if name == "all" => Some(ALL.iter().collect()),
        [name] if name == "page" => Some(Vec::new()),
        _ => names.iter().map(|name| ALL.iter().find(|case| case.name == name)).collect(),
    }
}

fn usage() -> String {
    let line = |case: &Case| {
        let note = if case.by_default { "" } else { " (only when named, or with `all`)" };
        format!("  {:<12}{}{note}\n", case.name, case.title)
    };
    let cases: String = ALL.iter().map(line).collect();
    format!(
        "usage: cargo xtask compare-peers [all | page | CASE...]\n\n{cases}\n`page` only rewrites the page."
    )
}

fn compare(cases: &[&Case]) -> Result<()> {
    let results = in_repository("bench-suite/peers/results.csv");
    let mut rows: Vec<Row> = match results.exists() {
        true => csv::Reader::from_path(&results)?.deserialize().collect::<csv::Result<_>>()?,
        false => Vec::new(),
    };
    let mut python = Python::default();
    for case in cases {
        eprintln!("{}: {}", case.name, case.title);
        let measured = (case.measure)(&mut python)?;
        rows.retain(|row| row.case != case.name);
        rows.extend(measured.into_iter().map(|row| Row { case: case.name.into(), ..row }));
        rows.sort_by_key(|row| ALL.iter().position(|case| case.name == row.case));
        println!("{}", page::table(case, &rows));
        // Saved after each case, so that a later failure loses nothing.
        let mut writer = csv::Writer::from_path(&results)?;
        rows.iter().try_for_each(|row| writer.serialize(row))?;
        writer.flush()?;
    }
    Ok(std::fs::write(in_repository("docs/performance.md"), page::write(&rows))?)
}

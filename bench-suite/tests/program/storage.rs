//! The same bytes however a sweep is split or stopped, and nothing lost or computed twice.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::{SMALL, Scratch};

const NORMGD: &str = "\n[[optimizer]]\nname = \"normgd\"\nsteps = 30\n";

#[track_caller]
fn assert_same_results(scratch: &Scratch, first: &str, second: &str) {
    for name in ["trials.csv", "rates.csv", "index.html", "manifest.json"] {
        let [a, b] = [first, second].map(|dir| scratch.read(&format!("{dir}/{name}")));
        assert!(a == b, "{name} differs between {first} and {second}");
    }
}

pub fn logs(scratch: &Scratch, dir: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.path(dir).join("records")).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "records")).collect()
}

#[test]
fn threads_change_no_byte() {
    let scratch = Scratch::new();
    // Many small trials, one for each thread; then one large trial that all threads share.
    let large = SMALL.replace("trials = 6", "trials = 1").replace("3200", "300000");
    for (name, experiment) in
        [("small", SMALL), ("large", &large.replace("\"glm\"\npower = 2", "\"gmm\""))]
    {
        let experiment = experiment.replace("\"20 * sqrt(n/d)\"", "40");
        for threads in [1, 2, 8] {
            scratch.run(&experiment, &format!("--out {name}{threads} --threads {threads}"));
            assert_same_results(&scratch, &format!("{name}1"), &format!("{name}{threads}"));
        }
    }
}

#[test]
fn one_more_method_size_or_trial_computes_only_what_is_new() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(SMALL, "--out out").computed(), 36);
    let old_rows = scratch.read("out/trials.csv");
    let mut experiment = SMALL.to_owned() + NORMGD;
    assert_eq!(scratch.run(&experiment, "--out out").computed(), 18);
    assert!(scratch.read("out/trials.csv").starts_with(&old_rows));
    experiment = experiment.replace("[200, ", "[100, 200, ");
    assert_eq!(scratch.run(&experiment, "--out out").computed(), 18);
    experiment = experiment.replace("trials = 6", "trials = 7");
    assert_eq!(scratch.run(&experiment, "--out out").computed(), 12);
    scratch.run(&experiment, "--out fresh");
    assert_same_results(&scratch, "out", "fresh");
}

#[test]
fn reordering_relabelling_or_spelling_out_a_default_computes_nothing() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out");
    let [head, gd, egd] = SMALL.split("[[optimizer]]").collect::<Vec<_>>()[..] else { panic!() };
    let head = head.replace("dim = 3", "dim = 3\nnoise = 1");
    let swapped = format!("{head}[[optimizer]]{egd}label = \"fast\"\n[[optimizer]]{gd}");
    assert_eq!(scratch.run(&swapped, "--out out").computed(), 0);
    assert_eq!(scratch.rows("out/trials.csv")[0]["optimizer"], "fast");
}

#[test]
fn the_next_seed_shares_no_sample() {
    let scratch = Scratch::new();
    let mut errors = HashSet::new();
    for seed in [7, 8] {
        assert_eq!(scratch.run(SMALL, &format!("--out out --seed {seed}")).computed(), 36);
        errors.extend(scratch.rows("out/trials.csv").iter().map(|row| row["error_best"].clone()));
    }
    assert_eq!(errors.len(), 72);
}

#[test]
fn records_of_other_settings_are_named_and_kept() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out");
    for (old, new, runs) in [
        ("beta = 0.9", "beta = 0.8", 18),
        ("start = 1.0", "start = 0.9", 36),
        ("start = 1.0", "holdout = 0.2", 36),
        ("2 * (d/n)", "3 * (d/n)", 36),
        ("20 * sqrt", "21 * sqrt", 18),
        ("dim = 3", "dim = 3\nnoise = 2", 36),
    ] {
        let ran = scratch.run(&SMALL.replace(old, new), "--out out");
        assert_eq!(ran.computed(), runs, "{new}");
        assert!(ran.stderr.contains("have other settings"), "{ran:?}");
    }
    assert_eq!(scratch.run(SMALL, "--out out").computed(), 0);
}

#[test]
fn records_of_another_build_open_but_are_never_mixed_in() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out --threads 1");
    let rows = scratch.read("out/trials.csv");
    let build =
        flatrate::harness::Directory::open(&scratch.path("out")).unwrap().manifest().build.clone();
    let log = logs(&scratch, "out").remove(0);
    for path in [&log, &scratch.path("out/manifest.json")] {
        fs::write(path, fs::read_to_string(path).unwrap().replace(&build, "0.0.1+0")).unwrap();
    }
    scratch.succeed("report out");
    assert_eq!(scratch.read("out/trials.csv"), rows);

    let ran = scratch.run(SMALL, "--out out");
    assert_eq!(ran.computed(), 36);
    assert!(ran.stderr.contains("36 stored records come from another build") && log.exists());
}

#[test]
fn a_log_cut_anywhere_resumes_to_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out whole --threads 1");
    let log = fs::read(&logs(&scratch, "whole")[0]).unwrap();
    // Within the header, a key, and the last number, which would still parse.
    for kept in [10, 60, log.len() / 2, log.len() - 2] {
        let dir = format!("cut{kept}");
        scratch.write(&format!("{dir}/records/cut.records"), &log[..kept]);
        let whole_lines = log[..kept].iter().filter(|byte| **byte == b'\n').count();
        let ran = scratch.run(SMALL, &format!("--out {dir}"));
        assert_eq!(ran.computed(), 36 - whole_lines.saturating_sub(1));
        assert_same_results(&scratch, "whole", &dir);
    }
}

#[test]
fn a_killed_run_names_what_is_missing_and_resumes() {
    let scratch = Scratch::new();
    let experiment = SMALL.replace("trials = 6", "trials = 400").replace("3200", "20000");
    scratch.run(&experiment, "--out whole");
    let mut command = scratch.command("run e.toml --out killed --shard 0/2 --threads 1");
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let has_records =
        || logs(&scratch, "killed").iter().any(|log| log.metadata().unwrap().len() > 500);
    while !has_records() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let report = scratch.succeed("report killed");
    let missing = 2400 - scratch.rows("killed/trials.csv").len();
    assert!(missing < 2400 && report.stdout.contains(&format!("Runs missing: {missing}.")));
    assert!(report.stdout.contains("gd at n = 200: trials "), "{report:?}");
    assert_eq!(scratch.run(&experiment, "--out killed").computed(), missing);
    assert_same_results(&scratch, "whole", "killed");
}

#[test]
fn shards_at_once_equal_one_run_through_tuning_and_precision() {
    let scratch = Scratch::new();
    let experiment = SMALL
        .replace("trials = 6", "trials = { precision = 0.001, min = 5, max = 10 }")
        .replace("beta = 0.9", "beta = [0.8, 0.9]\n[tuning]\ntrials = 4");
    let whole = scratch.run(&experiment, "--out whole").computed();
    for _round in 0..3 {
        let start = |shard| {
            let mut command = scratch.command(&format!("run e.toml --out parts --shard {shard}/3"));
            command.stderr(Stdio::null()).spawn().unwrap()
        };
        for mut child in [0, 1, 2].map(start) {
            assert!(child.wait().unwrap().success());
        }
    }
    scratch.succeed("report parts");
    assert_same_results(&scratch, "whole", "parts");
    let records = |log: &PathBuf| fs::read_to_string(log).unwrap().lines().count() - 1;
    assert_eq!(logs(&scratch, "parts").iter().map(records).sum::<usize>(), whole);
}

#[test]
fn files_that_are_not_ours_are_left_alone() {
    let scratch = Scratch::new();
    let theirs = ["out/notes.txt", "out/table.tex", "out/records/mine.csv", "site/index.html"];
    theirs.iter().for_each(|name| scratch.write(name, "mine"));
    scratch.run(SMALL, "--out out");
    scratch.write("out/restyle.py", "mine");
    scratch.succeed("report out");
    let refused = scratch.flatrate("run e.toml --out site");
    assert!(refused.code == 2 && refused.stderr.contains("site/index.html"), "{refused:?}");
    for name in theirs.into_iter().chain(["out/restyle.py"]) {
        assert_eq!(scratch.read(name), "mine", "{name}");
    }
    assert!(!scratch.path("site/records").exists());
}

#[test]
fn a_newer_format_is_refused() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out");
    let manifest = scratch.read("out/manifest.json").replace("\"format\": 3", "\"format\": 99");
    scratch.write("out/manifest.json", &manifest);
    for command in ["report out", "run e.toml --out out"] {
        assert!(scratch.flatrate(command).stderr.contains("format 99 is newer"));
    }
    assert_eq!(scratch.read("out/manifest.json"), manifest);
}

/// The fixture was written by the first release. It must never be regenerated.
#[test]
fn format_1_opens_whole() {
    let scratch = Scratch::new();
    scratch.write("old/records/owned/manifest.json", "");
    scratch.write("old/manifest.json", include_str!("../format-1/manifest.json"));
    scratch.write("old/records/run.records", include_str!("../format-1/run.records"));
    scratch.succeed("report old");
    // Its file leaves out the start, which must still be that release's default.
    scratch.succeed("replay old --trial 1");
    let start: f64 = scratch.rows("old/replay-1600-1-path.csv")[0]["error"].parse().unwrap();
    assert!((start - 1.0).abs() < 1e-12);
    scratch.write("expected.csv", include_str!("../format-1/trials.csv"));
    let (expected, found) = (scratch.rows("expected.csv"), scratch.rows("old/trials.csv"));
    assert_eq!(found.len(), expected.len());
    for (old, new) in expected.iter().zip(&found) {
        assert!(old.iter().all(|(column, value)| new[column] == *value), "{old:?} became {new:?}");
    }
}

/// The same for format 2, with tuning.
#[test]
fn format_2_opens_whole() {
    let scratch = Scratch::new();
    scratch.write("old/records/owned/manifest.json", "");
    scratch.write("old/manifest.json", include_str!("../format-2/manifest.json"));
    scratch.write("old/records/run.records", include_str!("../format-2/run.records"));
    scratch.succeed("report old");
    assert_eq!(scratch.read("old/trials.csv"), include_str!("../format-2/trials.csv"));
    scratch.succeed("replay old --trial 1");
}

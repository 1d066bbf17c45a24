//! `flatrate leaderboard`, on a few small scenarios.

use crate::support::Scratch;

const SMALL: &str = "leaderboard --quick --only gmm";

/// The cells of each row under a heading of `results.md`.
fn table(scratch: &Scratch, folder: &str, heading: &str) -> Vec<Vec<String>> {
    let text = scratch.read(&format!("{folder}/results.md"));
    let section = text.split("\n## ").find(|part| part.lines().next() == Some(heading)).unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
    rows.skip(1).map(|row| row.split(" | ").map(str::to_owned).collect()).collect()
}

#[test]
fn the_control_comes_last_even_where_the_truth_is_zero() {
    let scratch = Scratch::new();
    scratch.succeed("leaderboard --quick --trials 3 --only none --out out");
    for heading in ["Ranking", "Ranking where there is an EM step"] {
        assert_eq!(table(&scratch, "out", heading).last().unwrap()[1], "zero");
    }
    let frames = table(&scratch, "out", "Origin and units");
    let passes = |method: &str| -> Vec<f64> {
        let row = frames.iter().find(|row| row[0] == method).unwrap();
        row[1..].iter().map(|cell| cell.parse().unwrap()).collect()
    };
    // Untranslated it would win; and a fixed step shows that the units do change.
    assert!(passes("zero")[1] < passes("auto")[1] && passes("zero")[0] > 50.0);
    assert!(passes("gd")[2] > 2.0 * passes("gd")[0]);
    assert_eq!(passes("auto"), [passes("auto")[0]; 4]);
}

#[test]
fn the_trials_follow_the_seed_and_not_the_threads_or_the_other_methods() {
    let scratch = Scratch::new();
    scratch.succeed(&format!("{SMALL} --trials 2 --out one --threads 1"));
    scratch.succeed(&format!("{SMALL} --trials 2 --out two --threads 3 --with 1/(t+1)"));
    let one = scratch.read("one/trials.csv");
    let two = scratch.read("two/trials.csv");
    assert!(one.lines().eq(two.lines().filter(|line| !line.contains("1/(t+1)"))));
    assert_eq!(scratch.flatrate(&format!("{SMALL} --trials 2 --out one --seed 2")).code, 2);
    scratch.succeed(&format!("{SMALL} --trials 2 --out one --seed 2 --overwrite"));
    assert_ne!(scratch.read("one/trials.csv"), one);
}

#[test]
fn a_method_joins_by_name_formula_or_file_and_is_tuned_like_the_rest() {
    let scratch = Scratch::new();
    let mine = "[[optimizer]]\nname = \"mine\"\nstep = \"eta\"\neta = [1e-9, 1, 1e9]";
    scratch.write("mine.toml", mine);
    let with = "--with normgd --with 0.5/lambda_max --with mine.toml";
    let ran = scratch.succeed(&format!("leaderboard --quick --only dim=64 {with} --out out"));
    assert!(ran.stdout.contains("mine") && ran.stdout.contains("do not quote"), "{ran:?}");
    assert!(table(&scratch, "out", "Tuned settings").iter().any(|row| row[0] == "mine eta=1"));
    let rows = scratch.rows("out/trials.csv");
    let passes = |label: &str| -> Vec<&String> {
        rows.iter()
            .filter(|row| row["optimizer"] == label)
            .map(|r| &r["passes_to_radius"])
            .collect()
    };
    assert_eq!(passes("mine").len(), 5);
    // A step of σ² is EM.
    assert_eq!(passes("mine"), passes("em"));
    assert_eq!(passes("0.5/lambda_max"), passes("normgd untuned"));
}

#[test]
fn a_ranked_figure_is_the_median_of_the_recorded_trials() {
    let scratch = Scratch::new();
    scratch.succeed("leaderboard --quick --only tails --out out");
    let rows = scratch.rows("out/trials.csv");
    let mut last = 0.0;
    for ranked in table(&scratch, "out", "Ranking") {
        let runs = rows.iter().filter(|row| row["optimizer"] == ranked[1]);
        let passes: Vec<f64> = runs.map(|row| row["passes_to_radius"].parse().unwrap()).collect();
        let median = flatrate::rates::median(&passes).unwrap().clamp(1.0, 200.0);
        assert!(ranked[2].starts_with(&format!("{median:.1} ")) && median >= last, "{ranked:?}");
        last = median;
    }
    assert!(scratch.read("out/profile.svg").contains("<svg"));
}

#[test]
fn bad_input_is_refused_before_any_computing() {
    let scratch = Scratch::new();
    let table = "[[optimizer]]\nname = \"gd\"\nlabel = \"mine\"\n";
    scratch.write("typo.toml", format!("{table}etta = 1"));
    scratch.write("greedy.toml", format!("{table}eta = {{ from = 1, to = 1e6 }}"));
    scratch.write("patient.toml", format!("{table}steps = 9999"));
    scratch.write("empty.toml", "");
    scratch.write("taken/trials.csv", "mine");
    for (arguments, cause) in [
        ("--with lbgfs", "lbfgs"),
        ("--with 1/lamda_max", "lambda_max"),
        ("--with absent.toml", "absent.toml"),
        ("--with empty.toml", "no [[optimizer]]"),
        ("--with typo.toml --with adam", "typo.toml:4"),
        ("--with greedy.toml", "at most 12"),
        ("--with patient.toml", "all get 200 passes"),
        ("--only nothing", "none: glm dim=1"),
        ("--out taken", "did not write it"),
        ("--out empty.toml/under", "empty.toml"),
    ] {
        let ran = scratch.flatrate(&format!("leaderboard {arguments}"));
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{arguments}: {ran:?}");
    }
    assert_eq!(scratch.read("taken/trials.csv"), "mine");
}

#[test]
fn auto_ends_by_itself_from_wild_starts() {
    let ran = Scratch::new().succeed("leaderboard --stress 290");
    let all: Vec<&str> = ran.stdout.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(all[..6], ["all", "290", "290", "0", "0", "0"], "{}", ran.stdout);
}

#[test]
fn a_newcomer_alone_is_computed_and_shards_give_the_same_trials() {
    let scratch = Scratch::new();
    let board =
        |options: &str| scratch.succeed(&format!("leaderboard --quick --only tails {options}"));
    assert!(board("--out whole").computed() > 200);
    assert_eq!(board("--out whole").computed(), 0);
    // Five ranked trials, and one in each of four coordinates.
    assert_eq!(board("--out whole --with 1/(t+1)").computed(), 9);
    for _round in 0..2 {
        for shard in 0..3 {
            board(&format!("--out parts --with 1/(t+1) --shard {shard}/3"));
        }
    }
    assert!(!scratch.path("parts/trials.csv").exists());
    assert_eq!(board("--out parts --with 1/(t+1)").computed(), 0);
    assert_eq!(scratch.read("parts/trials.csv"), scratch.read("whole/trials.csv"));
}

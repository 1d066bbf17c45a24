//! What an experiment file can say.

use flatrate::core::vector::distance;
use flatrate::harness::{Analysis, Experiment, Overrides, Purpose, Records};
use flatrate::{Builtin, console};

use crate::support::{SMALL, Scratch};

pub fn parse(text: &str) -> Experiment {
    Experiment::parse(text, "e.toml", &flatrate::registry(), Overrides::default()).unwrap()
}

fn analyse(text: &str) -> (Analysis, Records) {
    console::run_all(&[parse(text)], None).unwrap().remove(0)
}

#[test]
fn every_built_in_experiment_and_the_starter_are_valid_and_make_claims() {
    let scratch = Scratch::new();
    scratch.succeed("new mine.toml");
    assert_eq!(scratch.flatrate("new mine.toml").code, 2);
    let listed = scratch.succeed("list").stdout;
    assert!(!parse(&scratch.read("mine.toml")).plan().claims.is_empty());
    for builtin in Builtin::all() {
        assert!(!parse(builtin.text).plan().claims.is_empty() && listed.contains(builtin.name));
    }
}

#[test]
fn step_rules_match_the_built_in_methods_exactly() {
    let (analysis, records) = analyse(&format!(
        "{SMALL}[[optimizer]]\nname = 'my-egd'\nstep = 'eta / beta^t'\neta = 0.001\nbeta = 0.9\n\
         [[optimizer]]\nname = 'normgd'\nsteps = 50\n\
         [[optimizer]]\nlabel = 'my-normgd'\nstep = '0.5 / lambda_max'\nsteps = 50\n\
         [[optimizer]]\nname = 'my-gd'\nstep = '0.03 / d'\nsteps = '20 * sqrt(n/d)'\n"
    ));
    for method in ["egd", "normgd", "gd"] {
        let runs = |label: &str| -> Vec<_> {
            let keys = analysis.method(label).unwrap().point.keys.iter();
            keys.flat_map(|key| records.first(*key, 6)).collect()
        };
        assert_eq!(runs(method).len(), 18);
        assert_eq!(runs(method), runs(&format!("my-{method}")));
    }
}

#[test]
fn a_model_setting_can_be_swept_with_n_as_a_formula() {
    let scratch = Scratch::new();
    let experiment =
        SMALL.replace("[200, 800, 3200]", "\"100 * d\"").replace("dim = 3", "dim = [4, 2]");
    scratch.run(&experiment, "--out out");
    let rows = scratch.rows("out/trials.csv");
    assert_eq!(
        [&rows[0]["dim"], &rows[0]["n"], &rows[6]["dim"], &rows[6]["n"]],
        ["2", "200", "4", "400"]
    );
}

#[test]
fn a_sweep_through_zero_has_points_but_no_exponent() {
    let text =
        SMALL.replace("[200, 800, 3200]", "400").replace("power = 2", "signal = [0, 0.5, 1]");
    let error = analyse(&text).0.methods.remove(0).error;
    assert_eq!(error.points.iter().map(|point| point.x).collect::<Vec<_>>(), [0.0, 0.5, 1.0]);
    assert!(error.fit.is_err());
}

#[test]
fn lists_make_a_grid() {
    let grid = SMALL.replace(
        "eta = 0.001\nbeta = 0.9",
        "eta = { from = 0.001, to = 0.01, factor = 10 }\nbeta = [0.8, 0.9]",
    );
    let (analysis, _) = analyse(&format!("{grid}[[claim]]\noptimizer = 'egd'\nerror = '-1/4'"));
    let labels: Vec<_> = analysis.methods.iter().map(|method| method.label.as_str()).collect();
    assert_eq!(labels[1..3], ["egd eta=0.001 beta=0.8", "egd eta=0.001 beta=0.9"]);
    assert_eq!((labels.len(), labels[4]), (5, "egd eta=0.01 beta=0.9"));
    assert_eq!(analysis.findings.iter().filter(|finding| finding.verdict.is_some()).count(), 4);
}

#[test]
fn tuning_chooses_on_other_seeds_and_reports_the_whole_grid() {
    let text = SMALL.replace("eta = 0.01\n", "eta = [0.002, 0.02, 5]\n") + "[tuning]\ntrials = 6";
    let (analysis, records) = analyse(&text);
    let [slow, chosen, unstable] = &analysis.tuned[0].grid[..] else { panic!() };
    assert!(slow.score > chosen.score && unstable.score.is_infinite());
    let gd = &analysis.method("gd").unwrap().point;
    assert_eq!((analysis.tuned[0].chosen, gd.label.as_str()), (1, "gd eta=0.02"));
    let [tuning, measuring] = [Purpose::Tuning, Purpose::Measuring].map(|purpose| {
        records.first(gd.key(purpose, 0), 6).map(|(_, run)| run.error_best).collect::<Vec<_>>()
    });
    assert!(tuning.len() == 6 && tuning.iter().all(|error| !measuring.contains(error)));
}

#[test]
fn trials_grow_until_the_precision_or_the_cap() {
    let widest = |analysis: &Analysis| {
        analysis.findings.iter().flat_map(|f| f.exponent).map(|e| e.width()).fold(0.0, f64::max)
    };
    let with =
        |trials: &str| analyse(&SMALL.replace("trials = 6", &format!("trials = {trials}"))).0;
    let reached = with("{ precision = 0.12, min = 10, max = 5000 }");
    assert!(reached.trials > 10 && widest(&reached) <= 0.12 && !reached.missed_precision());
    assert!(widest(&with(&(reached.trials / 2).to_string())) > 0.12);
    let capped = with("{ precision = 0.001, min = 10, max = 25 }");
    assert!(capped.trials == 25 && capped.missed_precision());
}

#[test]
fn a_start_range_is_drawn_uniformly_in_the_logarithm() {
    let experiment = parse(&SMALL.replace("start = 1.0", "start = { from = 0.25, to = 4 }"));
    let draw = |trial| experiment.draw(Purpose::Measuring, 0, trial, false);
    let distances: Vec<_> = (0..400).map(draw).map(|t| distance(&t.start, &t.truth)).collect();
    assert!(distances.iter().all(|distance| (0.25..4.0).contains(distance)));
    assert!((170..230).contains(&distances.iter().filter(|distance| **distance < 1.0).count()));
}

#[test]
fn a_record_agrees_with_its_replayed_path() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out");
    let ran = scratch.succeed("replay out --trial 4 --at 800 --optimizer egd");
    assert!(!ran.stderr.contains("differs") && scratch.path("out/replay-800-4.svg").exists());
    let path = scratch.rows("out/replay-800-4-path.csv");
    let column =
        |name: &str| path.iter().map(|row| row[name].parse().unwrap()).collect::<Vec<f64>>();
    let (errors, losses) = (column("error"), column("validation_loss"));
    let record = scratch.rows("out/trials.csv").remove(18 + 6 + 4);
    let recorded = |name: &str| record[name].parse::<f64>().unwrap();

    let least = |values: &[f64]| (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b]));
    assert_eq!(recorded("error_best"), errors[least(&errors).unwrap()]);
    assert_eq!(recorded("error_selected"), errors[least(&losses).unwrap()]);
    assert_eq!(recorded("error_last"), errors[errors.len() - 1]);
    let radius = 2.0 * (3.0_f64 / 800.0).powf(0.25);
    let within = errors.iter().position(|error| *error <= radius).unwrap();
    let share = (errors[within - 1] / radius).ln() / (errors[within - 1] / errors[within]).ln();
    assert!((recorded("steps_to_radius") - (within as f64 - 1.0 + share)).abs() < 1e-9);
    assert_eq!((recorded("passes_to_radius"), &*record["status"]), (within as f64, "diverged"));
}

#[test]
fn every_outcome_is_accounted_for() {
    let scratch = Scratch::new();
    let experiment = SMALL
        .replace("eta = 0.01\n", "eta = 100\n")
        .replace("start = 1.0", "holdout = 0")
        + "[[optimizer]]\nname = 'em'\n[[optimizer]]\nname = 'nan'\nstep = 'sqrt(3 - t) / 100'\n\
           [[claim]]\noptimizer = ['gd', 'em']\niterations = 0.5";
    assert!(scratch.run(&experiment, "--out out").stdout.contains("the model has no EM step"));
    let rows = scratch.rows("out/trials.csv");
    assert_eq!(rows.len(), 54);
    assert_eq!([&rows[0]["status"], &rows[0]["steps_to_radius"]], ["diverged", "inf"]);
    assert_eq!([&rows[53]["status"], &rows[53]["steps"]], ["invalid-step", "4"]);
    assert!(rows.iter().all(|row| row["error_selected"] == row["error_last"]));
    assert_eq!(scratch.read("out/rates.csv").matches(",inconclusive,").count(), 2);
    assert_eq!(scratch.flatrate("check e.toml").code, 1);
}

#[test]
fn a_label_stays_text() {
    let scratch = Scratch::new();
    scratch.run(&format!("{SMALL}label = '=1+1, \"<script>\" $x_1$ 50%'"), "--out out");
    assert_eq!(scratch.rows("out/trials.csv")[35]["optimizer"], "'=1+1, \"<script>\" $x_1$ 50%");
    assert!(!scratch.read("out/index.html").contains("<script>"));
    assert!(scratch.read("out/table.tex").contains("50\\%"));
}

#[test]
fn theory_claims_follow_from_the_model() {
    let claimed = |text: String| -> Vec<f64> {
        let claim = "[[claim]]\noptimizer = 'gd'\nerror = 'theory'\niterations = 'theory'";
        parse(&(text + claim)).plan().claims.iter().map(|stated| stated.claim.exponent).collect()
    };
    assert_eq!(claimed(SMALL.into()), [-0.25, 0.5]);
    assert_eq!(claimed(SMALL.replace("power = 2", "power = 3")), [-1.0 / 6.0, 2.0 / 3.0]);
    assert_eq!(claimed(SMALL.replace("power = 2", "signal = 1")), [-0.5, 0.0]);
    let over_d = SMALL.replace("[200, 800, 3200]", "900").replace("dim = 3", "dim = [2, 4]");
    let over_d = parse(&(over_d + "[[claim]]\noptimizer = 'gd'\nerror = 'theory'"));
    assert_eq!(over_d.plan().claims[0].claim.exponent, 0.25);
}

#[test]
fn the_default_radius_follows_the_noise_and_the_signal() {
    let radius = |model: &str| {
        let text = format!("n = 1024\nmodel = {{ {model} }}\noptimizer = [{{ name = 'gd' }}]");
        parse(&text).plan().sizes[0].radius
    };
    assert_eq!(radius("name = 'gmm', noise = 10"), 5.0);
    assert_eq!(radius("name = 'gmm', signal = 0.5"), 0.25);
    assert_eq!(radius("name = 'glm', noise = 16"), 2.0);
    assert_eq!(radius("name = 'glm', signal = 4"), 0.03125);
}

#[test]
fn the_limits_are_as_stated() {
    let read = |text: &str| {
        Experiment::parse(text, "e", &flatrate::registry(), Overrides::default()).map(drop)
    };
    for steps in ["-1", "-0.5", "1 - n"] {
        assert!(
            read(&SMALL.replace("20 * sqrt(n/d)", steps))
                .unwrap_err()
                .to_string()
                .contains("`steps`")
        );
    }
    let grid = |label| {
        format!(
            "[[optimizer]]\nname = 'gd'\nlabel = '{label}'\neta = {:?}\n",
            Vec::from_iter(1..=200)
        )
    };
    let thousand = "n = 64\nmodel = { name = 'glm' }\n".to_owned()
        + &["a", "b", "c", "d", "e"].map(grid).concat();
    read(&thousand).unwrap();
    assert!(
        read(&(thousand + "[[optimizer]]\nname = 'egd'"))
            .unwrap_err()
            .to_string()
            .contains("at most 1000")
    );
}

#[test]
fn tuning_scores_by_the_summary() {
    let tuned = |summary: &str| {
        let text = SMALL
            .replace("eta = 0.01\n", "eta = [0.01, 0.02]\n")
            .replace("start = 1.0", &format!("summary = '{summary}'"));
        analyse(&(text.replace("[200, 800, 3200]", "800") + "[tuning]\ntrials = 5\nby = 'error'"))
    };
    let (analysis, records) = tuned("mean");
    let key = analysis.plan.methods[0].points[0].key(Purpose::Tuning, 0);
    let mean = records.first(key, 5).map(|(_, run)| run.error_selected).sum::<f64>() / 5.0;
    let score = |analysis: &Analysis| analysis.tuned[0].grid[0].score;
    assert!(
        (score(&analysis) / mean - 1.0).abs() < 1e-12
            && score(&tuned("median").0) != score(&analysis)
    );
}

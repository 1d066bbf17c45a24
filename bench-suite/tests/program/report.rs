//! What `run`, `report` and `replay` draw and typeset.

use flatrate::report::numbers::{fixed, fraction, significant};
use flatrate::report::{Table, latex, markdown};
use flatrate_plot::math;

use crate::support::{SMALL, Scratch};

#[test]
fn the_page_the_table_and_the_figure_show_the_numbers_of_rates_csv() {
    let scratch = Scratch::new();
    let claim = "[[claim]]\noptimizer = 'gd'\nerror = { about = -0.25, tolerance = 0.5 }\n";
    let ran = scratch.run(&format!("{SMALL}[[optimizer]]\nname = 'em'\n{claim}"), "--out out");
    let rate = &scratch.rows("out/rates.csv")[0];
    let [value, low, high] =
        ["exponent", "low", "high"].map(|column| fixed(rate[column].parse().unwrap(), 3));
    let shown = format!("{value} [{low}, {high}]");
    let page = scratch.read("out/index.html");
    assert!(ran.stdout.contains(&shown) && scratch.read("out/error.svg").contains(&shown));
    assert!(page.contains(&format!(
        r#"{shown}</td><td>n^(−1/4): exponent −0.75 to 0.25</td><td><span class="confirmed">"#
    )));
    assert!(scratch.read("out/table.tex").contains(&shown.replace('−', "${-}$")));
    for part in ["em was skipped", "800 to 3200", "Paired comparisons", "18 (100%)"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(page.split(" src=").skip(1).all(|source| source.starts_with("'data:")));

    let of_gd_at_800 = |row: &&std::collections::HashMap<String, String>| {
        row["optimizer"] == "gd" && row["n"] == "800"
    };
    let trials = scratch.rows("out/trials.csv");
    let errors: Vec<f64> = trials
        .iter()
        .filter(of_gd_at_800)
        .map(|row| row["error_selected"].parse().unwrap())
        .collect();
    assert_eq!(
        scratch.rows("out/error.csv")[1]["y"].parse(),
        Ok(flatrate::rates::median(&errors).unwrap())
    );
}

#[test]
fn the_page_shows_tuning_and_names_missing_trials() {
    let scratch = Scratch::new();
    scratch.run(
        &format!("{}[tuning]\ntrials = 3\n", SMALL.replace("eta = 0.01", "eta = [0.01, 30]")),
        "--out tuned",
    );
    let page = scratch.read("tuned/index.html");
    assert!(page.contains("<td>chosen</td>") && page.contains("<td>fails</td>"));

    scratch.run(SMALL, "--out part --shard 0/2");
    scratch.flatrate("report part");
    let (page, done) = (scratch.read("part/index.html"), scratch.rows("part/trials.csv").len());
    assert!(
        page.contains(&format!("Runs missing: {}.", 36 - done))
            && page.contains("gd at n = 3200: trials")
    );
}

#[test]
fn a_replay_has_its_diamond_at_the_selected_step() {
    let scratch = Scratch::new();
    scratch.run(SMALL, "--out out");
    scratch.succeed("replay out --optimizer egd --trial 5");
    let record = scratch.rows("out/trials.csv").pop().unwrap();
    let drawn = scratch.rows("out/replay-3200-5.csv");
    let diamond = drawn.iter().find(|row| row["kind"] == "diamond").unwrap();
    assert_eq!(diamond["x"], format!("{}.0", record["step_selected"]));
    assert_eq!(diamond["y"], record["error_selected"]);
}

#[test]
fn users_text_stays_text_in_each_format() {
    let mut table = Table::new(["a_b", "c"]);
    table.push([r"[50% & $x$ \y <i> β|".into(), math("$n^{-1/4}$")]);
    let row = r"{}[50\% \& \${}x\${} \textbackslash{}y ${<}$i${>}$ ${\beta}{|}$ & $n$\textsuperscript{${-}$1/4} \\";
    assert!(latex(&table).contains(row), "{}", latex(&table));
    assert!(
        markdown(&table)
            .ends_with("| \\[50% \\& \\$x\\$ \\\\y \\<i\\> β\\| | n<sup>−1/4</sup> |\n")
    );
}

#[test]
fn a_drawn_table_has_its_cells_in_the_picture_and_in_the_csv() {
    let mut table = Table::new(["method", "slope"]).title("Rates");
    table.push(["EGD, tuned", "−0.25"]);
    let drawing = Table::draw(&[table]);
    assert!(["Rates", "slope", "EGD, tuned"].iter().all(|text| drawing.svg.contains(text)));
    assert_eq!(drawing.csv, "table,row,column,value\n1,1,method,\"EGD, tuned\"\n1,1,slope,−0.25\n");
}

#[test]
fn a_claim_is_spelt_with_the_exponents_that_it_allows() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "n,steps\n1e2,10\n1e4,20\n1e6,30\n1e8,40\n");
    for (claim, words) in [
        ("log --relation at-most", "at most log n: exponent up to 0.15"),
        ("log", "log n: exponent −0.15 to 0.15"),
        ("1/2 --relation at-least", "at least n^(1/2): exponent 0.42 or more"),
        ("1/4 --tolerance 0.25", "n^(1/4): exponent 0 to 0.5"),
    ] {
        let ran = scratch.flatrate(&format!("rates t.csv --x n --y steps --expect {claim}"));
        assert!(ran.stdout.contains(&format!("claimed: {words}\n")), "{ran:?}");
    }
}

#[test]
fn numbers_print_as_people_write_them() {
    assert_eq!(
        [fixed(-0.0001, 3), fixed(-0.2506, 3), fixed(f64::NEG_INFINITY, 3)],
        ["0.000", "−0.251", "−∞"]
    );
    assert_eq!(
        [0.012345, 0.99996, 12345.6, 1.5e-9, 0.0].map(significant),
        ["0.0123", "1.00", "12346", "1.50e−9", "0"]
    );
    assert_eq!([-1.0 / 6.0, 2.0, 0.27].map(fraction), ["−1/6", "2", "0.27"]);
}

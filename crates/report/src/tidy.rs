//! `trials.csv` and `rates.csv`.

use std::fmt::Write;

use flatrate_harness::{Analysis, Course, Finding, Record, Records};
use flatrate_rates::{Relation, Trend};
pub use flatrate_table::csv_cell as cell;
use rayon::prelude::*;

/// A row for each finished run, by method, size and trial.
pub fn trials_csv(analysis: &Analysis, records: &Records) -> String {
    let plan = &analysis.plan;
    let sweeps_setting = plan.axis != "n";
    let setting = if sweeps_setting { format!(",{}", cell(&plan.axis)) } else { String::new() };
    // Results of format 1 have no course.
    let runs = || {
        analysis
            .methods
            .iter()
            .flat_map(|method| &method.point.keys)
            .flat_map(|key| records.first(*key, analysis.trials).take(1))
    };
    let has_course = runs().all(|(_, record)| record.course.is_some());
    let course = if has_course { format!(",{}", Course::COLUMNS) } else { String::new() };
    let header = format!(
        "optimizer,n,trial,{},d{setting}{course},radius,known_rate,separation\n",
        Record::COLUMNS
    );
    let mut blocks: Vec<String> = (analysis.methods.par_iter())
        .flat_map(|method| {
            plan.sizes.par_iter().zip(&method.point.keys).map(move |at| (method, at))
        })
        .map(|(method, (size, key))| {
            let (label, n, d) = (cell(&method.label), size.n, size.d);
            let setting = if sweeps_setting { format!(",{}", size.x) } else { String::new() };
            let scales =
                [Some(size.radius), size.known_rate, size.separation].map(number).join(",");
            records.first(*key, analysis.trials).fold(String::new(), |mut rows, (trial, record)| {
                let _ = write!(rows, "{label},{n},{trial},{record},{d}{setting}");
                let _ = record.course.map(|course| write!(rows, ",{course}"));
                let _ = writeln!(rows, ",{scales}");
                rows
            })
        })
        .collect();
    blocks.insert(0, header);
    blocks.concat()
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:?}")).unwrap_or_default()
}

/// A row for each finding.
pub fn rates_csv<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let header = "experiment,optimizer,quantity,exponent,low,high,claimed,verdict,relation,tolerance,source,note,trend";
    let row = |finding: &Finding| {
        let Finding { exponent, claim, .. } = finding;
        let relation = claim.map_or("", |claim| match claim.relation {
            Relation::About => "about",
            Relation::AtMost => "at_most",
            Relation::AtLeast => "at_least",
        });
        [
            cell(&finding.experiment),
            cell(&finding.optimizer),
            finding.quantity.name().to_owned(),
            number(exponent.map(|exponent| exponent.value)),
            number(exponent.map(|exponent| exponent.low)),
            number(exponent.map(|exponent| exponent.high)),
            number(claim.map(|claim| claim.exponent)),
            finding.verdict.map_or("", |verdict| verdict.as_str()).to_owned(),
            relation.to_owned(),
            number(claim.map(|claim| claim.tolerance)),
            cell(&finding.source),
            cell(&finding.note),
            finding.trend.map_or("", Trend::name).to_owned(),
        ]
        .join(",")
    };
    findings.into_iter().fold(format!("{header}\n"), |rows, finding| rows + &row(finding) + "\n")
}

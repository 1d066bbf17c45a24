//! From nested tables, as a file or a Python dict has them, to a [`Spec`].

use flatrate_core::{Domain, Route, code_reference};
use flatrate_rates::{Relation, SizeRange, Summary};

use super::{At, Caps, ClaimSpec, ExponentSpec, Given, Kind, MethodSpec, Named, Protocol, Spec};
use crate::plan::MOST_TRIALS;
use crate::{Criterion, Defaults, Error, ErrorKind, Trials, Tuning};

const TOP_KEYS: [&str; 9] =
    ["title", "seed", "trials", "n", "model", "protocol", "optimizer", "tuning", "claim"];
const PROTOCOL_KEYS: [&str; 11] = [
    "start", "holdout", "radius", "shift", "unit", "steps", "passes", "summary", "error", "route",
    "fit",
];
/// The keys of an `[[optimizer]]` table that are no settings of its method.
pub(crate) const METHOD_KEYS: [&str; 4] = ["name", "label", "steps", "passes"];
pub(super) const RELATIONS: [(&str, Relation); 3] =
    [("about", Relation::About), ("at_most", Relation::AtMost), ("at_least", Relation::AtLeast)];

impl Spec {
    /// Reads a table with the keys of an experiment file.
    pub fn read(root: &Given, name: &str) -> Result<Self, Error> {
        let methods = MethodSpec::read_all(root)?;
        let model = root.require("model")?;
        Ok(Self {
            name: root.place.holding(name.to_owned()),
            title: root.read("title", |title| title.line_of_text(200))?,
            seed: root.read("seed", seed)?.unwrap_or(1),
            trials: root.read("trials", trials)?.unwrap_or(root.place.holding(Trials::fixed(200))),
            model: named(model, model.require("name")?, &["name"])?,
            n: root.require("n")?.clone(),
            largest_n: None,
            protocol: (root.read("protocol", protocol)?)
                .unwrap_or(Protocol { place: root.place.clone(), ..Protocol::default() }),
            methods,
            tuning: root.read("tuning", tuning)?,
            claims: root.read_each("claim", claim)?,
            defaults: Defaults::Format2,
        })
    }
}

impl MethodSpec {
    pub(super) fn read_all(root: &Given) -> Result<Vec<Self>, Error> {
        root.allow_keys(&TOP_KEYS)?;
        root.read_each("optimizer", |table| {
            let rule = Given { kind: Kind::Text("rule".into()), ..table.clone() };
            let name = table
                .require("name")
                .or_else(|error| table.get("step").map(|_| &rule).ok_or(error))?;
            let label = match (table.get("label"), code_reference(name.text()?)) {
                (None, Some((_, function))) => function.to_owned(),
                (label, _) => label.unwrap_or(name).line_of_text(100)?,
            };
            let method = named(table, name, &METHOD_KEYS)?;
            Ok(Self { method, label, caps: caps(table), stop_at_radius: false })
        })
    }
}

fn text(given: &Given) -> Result<At<String>, Error> {
    Ok(given.place.holding(given.text()?.to_owned()))
}

fn named(table: &Given, name: &Given, reserved: &[&str]) -> Result<Named, Error> {
    let settings = table.entries()?.iter().filter(|given| !reserved.contains(&&*given.key));
    let name = text(name)?;
    Ok(Named { name, settings: settings.cloned().collect(), place: table.place.clone() })
}

fn caps(table: &Given) -> Caps {
    Caps { steps: table.get("steps").cloned(), passes: table.get("passes").cloned() }
}

fn seed(given: &Given) -> Result<u64, Error> {
    let cause = "`seed` must be a whole number from 0 to 2^64 − 1";
    given.written().parse().map_err(|_| given.error(cause))
}

fn count(table: &Given, key: &str, least: usize, default: usize) -> Result<usize, Error> {
    let count = table.read(key, |count| count.constant(Domain::Whole(least, MOST_TRIALS)))?;
    Ok(count.map_or(default, |count| count as usize))
}

fn trials(given: &Given) -> Result<At<Trials>, Error> {
    if !matches!(given.kind, Kind::Table(_)) {
        let count = given.constant(Domain::Whole(1, MOST_TRIALS))?;
        return Ok(given.place.holding(Trials::fixed(count as usize)));
    }
    given.allow_keys(&["precision", "min", "max"])?;
    let precision = Some(given.require("precision")?.constant(Domain::POSITIVE)?);
    let min = count(given, "min", 5, count(given, "max", 5, usize::MAX)?.min(50))?;
    let max = count(given, "max", min, min.max(1600))?;
    Ok(given.place.holding(Trials { min, max, precision }))
}

fn protocol(table: &Given) -> Result<Protocol, Error> {
    table.allow_keys(&PROTOCOL_KEYS)?;
    let summaries = [("median", Summary::Median), ("mean", Summary::Mean)];
    let errors =
        [("selected", ErrorKind::Selected), ("best", ErrorKind::Best), ("last", ErrorKind::Last)];
    let routes = [("fastest", Route::Fastest), ("rows", Route::Rows)];
    Ok(Protocol {
        start: table.get("start").cloned(),
        holdout: table.get("holdout").cloned(),
        radius: table.get("radius").cloned(),
        shift: table.get("shift").cloned(),
        unit: table.get("unit").cloned(),
        caps: caps(table),
        summary: table.read("summary", |given| given.choice(&summaries))?,
        error: table.read("error", |given| given.choice(&errors))?,
        route: table.read("route", |given| given.choice(&routes))?,
        fit: table.read("fit", size_range)?,
        place: table.place.clone(),
    })
}

fn size_range(given: &Given) -> Result<At<SizeRange>, Error> {
    if !matches!(given.kind, Kind::Table(_)) {
        return Err(
            given.error("the sizes to fit are { from = A, to = B }; either may be left out")
        );
    }
    given.allow_keys(&["from", "to"])?;
    let end = |key| given.read(key, |end| end.constant(Domain::Real));
    Ok(given.place.holding(SizeRange { from: end("from")?, to: end("to")? }))
}

fn tuning(table: &Given) -> Result<Tuning, Error> {
    table.allow_keys(&["trials", "by", "cap"])?;
    let criteria =
        [("passes", Criterion::Passes), ("steps", Criterion::Steps), ("error", Criterion::Error)];
    Ok(Tuning {
        trials: count(table, "trials", 1, 20)?,
        by: table.read("by", |given| given.choice(&criteria))?.unwrap_or(Criterion::Passes),
        cap: table.read("cap", |given| given.constant(Domain::POSITIVE))?,
    })
}

fn claim(table: &Given) -> Result<ClaimSpec, Error> {
    table.allow_keys(&["optimizer", "error", "iterations", "source", "budget"])?;
    let claim = ClaimSpec {
        optimizer: table
            .require("optimizer")?
            .items()?
            .iter()
            .map(text)
            .collect::<Result<_, _>>()?,
        error: table.read("error", exponent)?,
        iterations: table.read("iterations", exponent)?,
        source: table.read("source", |source| source.line_of_text(200))?,
        budget: table.read("budget", Given::boolean)?.unwrap_or(false),
    };
    match claim.error.is_some() || claim.iterations.is_some() {
        true => Ok(claim),
        false => Err(table.error("a claim needs `error`, `iterations` or both")),
    }
}

fn exponent(given: &Given) -> Result<ExponentSpec, Error> {
    let (relation, exponent) = match given.kind {
        Kind::Table(_) => {
            given.allow_keys(&["about", "at_most", "at_least", "tolerance"])?;
            let stated = RELATIONS.map(|(key, relation)| Some((relation, given.get(key)?)));
            match stated.into_iter().flatten().collect::<Vec<_>>()[..] {
                [one] => one,
                _ => return Err(given.error("give one of `about`, `at_most` and `at_least`")),
            }
        }
        _ => (Relation::About, given),
    };
    let tolerance = given.get("tolerance").cloned();
    Ok(ExponentSpec { relation, exponent: exponent.clone(), tolerance })
}

//! `flatrate fit`.

use std::path::PathBuf;
use std::process::ExitCode;

use flatrate_core::{Cancellation, Formula, Registry, Settings};

use super::files::{FormatOptions, Overwrite};
use crate::Result;
use crate::console::{note, print};
use crate::fit::{self, Columns, Dataset, ModelChoice};
use crate::report::fit as show;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A CSV, TSV or .npy file with a row for each observation
    data: PathBuf,
    /// The model: glm (y = (xᵀθ)^p + noise), gmm (x = ±θ + noise), mixed-regression
    /// (y = ±xᵀθ + noise), mixture (K normal components), FILE.py:NAME, or one that a plug-in adds
    #[arg(long, value_name = "NAME")]
    model: String,
    /// A setting of the model; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    model_set: Vec<String>,
    /// glm's power [default: 2]
    #[arg(long, value_name = "P")]
    power: Option<usize>,
    /// The column that a regression predicts [default: y]
    #[arg(long, value_name = "COL")]
    response: Option<String>,
    /// The features [default: every other column of numbers]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// Give a regression an intercept, first in θ
    #[arg(long)]
    intercept: bool,
    /// The noise level of a mixture, if it is known [default: estimated]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    sigma: Option<f64>,
    /// The number of components of `mixture` [default: 2]
    #[arg(long, value_name = "K")]
    components: Option<usize>,
    /// Run this method on the data as it is [default: seek the optimum by `auto`, with restarts]
    #[arg(long, value_name = "NAME")]
    optimizer: Option<String>,
    /// A setting of the method; with --compare, as in gd.eta=0.1; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Start from this θ; for `mixture`, the means end to end
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    start: Option<Vec<f64>>,
    /// The most steps [default: 1000 for a named method]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Stop a named method early on this share of the rows [default: 0.1 for egd, otherwise 0]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    holdout: Option<f64>,
    /// The number of starts [default: until the runs agree]
    #[arg(long, value_name = "N", conflicts_with = "start")]
    restarts: Option<usize>,
    /// The seed of the starts, of the hold-out and of a named method
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run every method, and plot loss by passes to this .svg, .png or .pdf file
    #[arg(long, value_name = "PLOT", conflicts_with_all = ["optimizer", "holdout"])]
    compare: Option<PathBuf>,
    /// A method in Python to compare too, as FILE.py:NAME; may be repeated
    #[arg(long, value_name = "METHOD", requires = "compare")]
    with: Vec<String>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    format: FormatOptions,
}

pub(super) fn execute(options: &Options, registry: &Registry) -> Result<ExitCode> {
    let request = options.request()?;
    let (features, response) = (options.columns.clone(), options.response.clone());
    let columns = Columns { features, response, intercept: options.intercept };
    let columns = request.model.describe(registry)?.columns(columns)?;
    let read = || Dataset::read_as(&options.data, options.format.format(), &columns);
    let found = if let Some(plot) = &options.compare {
        options.overwrite.check(plot, &options.data)?;
        let mut registry = registry.clone();
        options.with.iter().try_for_each(|name| registry.load_optimizer(name))?;
        let comparison = fit::compare(read()?, &request, &registry)?;
        print(match options.json {
            true => format!("{:#}\n", show::comparison_json(&comparison)),
            false => show::comparison_text(&comparison),
        })?;
        show::comparison_plot(&comparison).save_as(plot)?;
        note(format_args!("Wrote {}", plot.display()));
        comparison.optimum
    } else {
        request.check(registry)?;
        let found = fit::fit(read()?, &request, registry)?;
        print(if options.json {
            format!("{:#}\n", show::json(&found))
        } else {
            show::text(&found)
        })?;
        found
    };
    if let fit::Stop::Ran(status) = found.status
        && !found.status.is_success()
    {
        note(format_args!("The fit failed: {status}"));
    }
    Ok(ExitCode::from(u8::from(!found.status.is_success())))
}

impl Options {
    fn request(&self) -> Result<fit::Options> {
        Ok(fit::Options {
            model: self.model()?,
            optimizer: self.optimizer.clone(),
            settings: self.set.iter().try_fold(Settings::default(), with_setting)?,
            start: self.start.clone(),
            steps: self.steps,
            holdout: self.holdout,
            restarts: self.restarts,
            seed: self.seed,
            cancellation: Cancellation::default(),
        })
    }

    fn model(&self) -> Result<ModelChoice> {
        let whole = |count: Option<usize>| count.map(|count| count as f64);
        let shorthands = [
            ("power", whole(self.power)),
            ("components", whole(self.components)),
            ("sigma", self.sigma),
        ];
        let mut settings = self.model_set.iter().try_fold(Settings::default(), with_setting)?;
        for (key, value) in shorthands {
            settings = value.into_iter().fold(settings, |all, value| all.with(key, value));
        }
        Ok(ModelChoice::Named(self.model.clone(), settings))
    }
}

/// A value that is arithmetic, such as `1/3`, is a number, and `1,2` is a vector. Anything else but
/// `true` and `false` is text, such as a rule.
fn with_setting(settings: Settings, pair: &String) -> Result<Settings> {
    let (key, text) = pair
        .split_once('=')
        .ok_or_else(|| format!("a setting is written KEY=VALUE, not `{pair}`"))?;
    let (key, text) = (key.trim(), text.trim());
    let numbers: Option<Vec<f64>> = text.split(',').map(|x| x.trim().parse().ok()).collect();
    Ok(match (Formula::parse(text, &[]), numbers, text.parse::<bool>()) {
        _ if key.rsplit('.').next() == Some("step") => settings.with(key, text),
        (Ok(formula), ..) => settings.with(key, formula.evaluate(&[])),
        (_, Some(numbers), _) if numbers.len() > 1 => settings.with(key, numbers),
        (.., Ok(truth)) => settings.with(key, truth),
        _ => settings.with(key, text),
    })
}

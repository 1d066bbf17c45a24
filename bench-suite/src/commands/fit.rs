//! `flatrate fit`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use flatrate_core::{Formula, Registry, Settings};

use super::files::{FormatOptions, Overwrite};
use crate::Result;
use crate::console::{note, print};
use crate::fit::{self, Columns, Dataset, Model};
use crate::fit_report as show;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A CSV, TSV or .npy file with a row for each observation
    data: PathBuf,
    /// The model
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    model: Name,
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
    /// The seed of the starts and of the hold-out
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run every method, and plot loss by passes to this .svg, .png or .pdf file
    #[arg(long, value_name = "PLOT", conflicts_with_all = ["optimizer", "holdout"])]
    compare: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    format: FormatOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// y = (xᵀθ)^p + noise
    Glm,
    /// x = ±θ + noise
    Gmm,
    /// y = ±xᵀθ + noise
    MixedRegression,
    /// K normal components with free means and weights, and one variance
    Mixture,
}

pub(super) fn execute(options: &Options, registry: &Registry) -> Result<ExitCode> {
    let request = options.request()?;
    let columns = options.columns(request.model);
    let read = || Dataset::read_as(&options.data, options.format.format(), &columns);
    let found = if let Some(plot) = &options.compare {
        options.overwrite.check(plot, &options.data)?;
        let comparison = fit::compare(read()?, &request, registry)?;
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
        })
    }

    fn model(&self) -> Result<Model> {
        let sigma = self.sigma;
        let model = match self.model {
            Name::Glm => Model::Glm { power: self.power.unwrap_or(2) },
            Name::Gmm => Model::Gmm { sigma },
            Name::MixedRegression => Model::MixedRegression { sigma },
            Name::Mixture => Model::Mixture { components: self.components.unwrap_or(2), sigma },
        };
        let misplaced = [
            ("--power", self.power.is_some() && self.model != Name::Glm),
            ("--components", self.components.is_some() && self.model != Name::Mixture),
            ("--sigma", sigma.is_some() && self.model == Name::Glm),
            ("--response", self.response.is_some() && !model.is_regression()),
            ("--intercept", self.intercept && !model.is_regression()),
        ];
        match misplaced.into_iter().find(|(_, is_misplaced)| *is_misplaced) {
            Some((option, _)) => Err(format!("{option} does not apply to {}", model.name()).into()),
            None => Ok(model),
        }
    }

    fn columns(&self, model: Model) -> Columns {
        let response = model.is_regression().then(|| self.response.clone().unwrap_or("y".into()));
        Columns { features: self.columns.clone(), response, intercept: self.intercept }
    }
}

/// A value that is arithmetic, such as `1/3`, is a number; anything else is text, such as a rule.
fn with_setting(settings: Settings, pair: &String) -> Result<Settings> {
    let (key, text) =
        pair.split_once('=').ok_or_else(|| format!("--set takes KEY=VALUE, not `{pair}`"))?;
    let key = key.trim();
    Ok(match Formula::parse(text, &[]) {
        Ok(formula) if key.rsplit('.').next() != Some("step") => {
            settings.with(key, formula.evaluate(&[]))
        }
        _ => settings.with(key, text.trim()),
    })
}

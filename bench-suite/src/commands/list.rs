//! `flatrate list`.

use std::process::ExitCode;

use flatrate_core::{Factory, Registry};

use crate::console::print;
use crate::{Builtin, Result};

pub(super) fn execute(registry: &Registry) -> Result<ExitCode> {
    print("Models\n")?;
    registry.models().iter().try_for_each(|entry| describe(entry))?;
    print("\nMethods\n")?;
    registry.optimizers().iter().try_for_each(|entry| describe(entry))?;
    print("\nExperiments (run one by name, or copy it with `flatrate new FILE --from NAME`)\n")?;
    for builtin in Builtin::all() {
        let title = builtin.text.lines().find_map(|line| line.strip_prefix("title = "));
        print(format_args!("  {:26} {}\n", builtin.name, title.unwrap_or("").trim_matches('"')))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe<T: ?Sized>(entry: &Factory<T>) -> Result<()> {
    print(format_args!("  {:26} {}\n", entry.name, entry.summary))?;
    entry.settings.iter().try_for_each(|setting| {
        let default =
            setting.default_value().map(|default| format!(" = {default}")).unwrap_or_default();
        let name = format!("{}{default}", setting.name);
        print(format_args!("      {name:22} {} ({})\n", setting.help, setting.domain))
    })
}

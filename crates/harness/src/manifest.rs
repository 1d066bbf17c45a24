//! What a folder's results came from, and the migration of older formats.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Defaults, Plan};

/// The version of the manifest and the record logs.
pub const FORMAT_VERSION: u32 = 3;

/// What a folder's results came from. With the records, it is all that a report needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The [`FORMAT_VERSION`] of the program that wrote it.
    pub format: u32,
    /// The [`build_id`](crate::build_id) of that program.
    pub build: String,
    /// The text of the experiment file.
    pub source: String,
    /// Where the code is that `source` names, if not in the folder of results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_folder: Option<PathBuf>,
    /// The settings.
    pub plan: Plan,
}

impl Manifest {
    /// Reads a manifest of this format or an earlier one.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        require_known_format(text)?;
        let mut manifest: Value = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        if manifest["format"] == 1
            && let Some(plan) = manifest["plan"].as_object_mut()
        {
            let summary = plan.get("summary").cloned().unwrap_or_default();
            plan.insert("count_summary".into(), summary);
            plan.insert("defaults".into(), json!(Defaults::Format1));
        }
        let manifest: Self = serde_json::from_value(manifest).map_err(|cause| cause.to_string())?;
        let cause = "its sizes, methods and trials do not fit together, so it was edited or damaged; \
            records/ holds a copy of every manifest";
        if manifest.plan.is_consistent() { Ok(manifest) } else { Err(cause.into()) }
    }
}

pub(crate) fn require_known_format(manifest: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    match serde_json::from_str(manifest) {
        Ok(Versioned { format }) if format > FORMAT_VERSION => Err(format!(
            "format {format} is newer than this program's {FORMAT_VERSION}; upgrade flatrate"
        )),
        _ => Ok(()),
    }
}

//! Python's models and methods as entries of a registry.

use flatrate_core::{
    Domain, Factory, Fault, Loader, Model, Optimizer, Registry, Setting, SettingError, Settings,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{python_value, value};
use crate::error::Error;

/// Makes a model or method from its `_settings.Code`, and from what that gave for some settings.
type Make<T> = fn(&Bound<PyAny>, Bound<PyAny>) -> PyResult<Box<T>>;

/// The built-in models and methods, and those that `library` can load: a `_library.Library`.
pub fn registry(library: &Bound<PyAny>) -> Registry {
    let mut registry = flatrate::registry();
    registry.set_loader(Library(library.clone().unbind()));
    registry
}

struct Library(Py<PyAny>);

impl Loader for Library {
    fn model(&self, file: &str, name: &str) -> Result<Factory<dyn Model>, String> {
        refusing(|py| {
            factory(self.0.bind(py).call_method1("model", (file, name))?, crate::model::model)
        })
    }

    fn optimizer(&self, file: &str, name: &str) -> Result<Factory<dyn Optimizer>, String> {
        refusing(|py| {
            factory(self.0.bind(py).call_method1("method", (file, name))?, crate::method::optimizer)
        })
    }
}

/// The package's own errors are bad input. Any other exception is the user's, and so a fault.
pub fn refusing<T>(action: impl FnOnce(Python) -> PyResult<T>) -> Result<T, String> {
    Python::attach(|py| {
        action(py).map_err(|error| match error.is_instance_of::<Error>(py) {
            true => error.value(py).to_string(),
            false => Fault::fail(error),
        })
    })
}

fn factory<T: ?Sized + 'static>(code: Bound<PyAny>, make: Make<T>) -> PyResult<Factory<T>> {
    let declared: Vec<(String, String, Option<Bound<PyAny>>)> =
        code.getattr("settings")?.extract()?;
    let setting = |(name, kind, default): (String, String, Option<Bound<PyAny>>)| {
        let domain = match kind.as_str() {
            "boolean" => Domain::Boolean,
            "whole" => Domain::Whole(0, u32::MAX as usize),
            "real" => Domain::Real,
            "text" => Domain::Text,
            "vector" => Domain::Vector,
            _ => Domain::Any,
        };
        let default = default.as_ref().map(value).transpose()?;
        Ok(Setting { name: name.into(), domain, default, help: "" })
    };
    let owned = code.clone().unbind();
    let construct = move |settings: &Settings| {
        let made = refusing(|py| {
            let code = owned.bind(py);
            make(code, code.call_method1("bind", (keywords(py, settings)?,))?)
        });
        made.map_err(|cause| SettingError::new("", cause))
    };
    Ok(Factory {
        name: code.getattr("name")?.extract()?,
        summary: String::new(),
        settings: declared.into_iter().map(setting).collect::<PyResult<_>>()?,
        other_settings: code.getattr("takes_any")?.extract::<bool>()?.then_some(Domain::Any),
        fingerprint: code.getattr("fingerprint")?.extract()?,
        construct: Box::new(construct),
    })
}

fn keywords<'py>(py: Python<'py>, settings: &Settings) -> PyResult<Bound<'py, PyDict>> {
    let keywords = PyDict::new(py);
    settings
        .iter()
        .try_for_each(|(key, value)| keywords.set_item(key, python_value(py, value)?))?;
    Ok(keywords)
}

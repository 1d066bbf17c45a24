//! Python's values as flatrate's, and back.

use std::path::PathBuf;

use flatrate::table::{Cells, Format, Table, TableError};
use flatrate_core::Value;
use flatrate_harness::spec::{Given, Kind, Place};
use numpy::{AllowTypeChange, PyArray1, PyArrayLikeDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyString};

use crate::error::Error;

/// An array, or anything like one, of `dim` numbers. `what` names it in an error.
pub fn vector(given: &Bound<PyAny>, dim: usize, what: &str) -> PyResult<Vec<f64>> {
    if let Ok(array) = given.cast::<PyArray1<f64>>()
        && let Ok(numbers) = array.to_vec()
        && numbers.len() == dim
    {
        return Ok(numbers);
    }
    // NumPy would make NaN of `None`, and drop the imaginary part of a complex number.
    let array = given.py().import("numpy")?.call_method1("asarray", (given,));
    let is_real = |array: &Bound<PyAny>| {
        let kind =
            array.getattr("dtype").and_then(|dtype| dtype.getattr("kind")?.extract::<char>());
        kind.is_ok_and(|kind| "fiu".contains(kind))
    };
    let found = match array.ok().filter(is_real) {
        Some(array) => {
            let numbers: PyArrayLikeDyn<f64, AllowTypeChange> = array.extract()?;
            if numbers.shape() == [dim] {
                return Ok(numbers.as_array().iter().copied().collect());
            }
            format!("has shape {}", array.getattr("shape")?)
        }
        None => format!("is {:.80}", given.repr()?.to_string()),
    };
    Err(Error::new_err(format!(
        "{what} must be real numbers in an array of shape ({dim},), but {found}"
    )))
}

/// A tree of plain dicts, lists, numbers and strings. `path` is how Python would reach it.
pub fn given(value: &Bound<PyAny>, key: &str, path: &str) -> PyResult<Given> {
    let kind = if let Ok(table) = value.cast::<PyDict>() {
        let entry = |(key, value): (Bound<PyAny>, Bound<PyAny>)| {
            given(&value, &key.to_string(), &format!("{path}[{}]", key.repr()?))
        };
        Kind::Table(table.iter().map(entry).collect::<PyResult<_>>()?)
    } else if let Ok(list) = value.cast::<PyList>() {
        let item = |(index, item)| given(&item, key, &format!("{path}[{index}]"));
        Kind::List(list.iter().enumerate().map(item).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyBool>() {
        Kind::Boolean(value.extract()?)
    } else if value.is_instance_of::<PyInt>() {
        value.extract().map_or(Kind::Other, Kind::Whole)
    } else if value.is_instance_of::<PyString>() {
        Kind::Text(value.extract()?)
    } else {
        value.extract().map_or(Kind::Other, Kind::Number)
    };
    Ok(Given { key: key.to_owned(), kind, place: Place::new(path) })
}

/// A setting's value.
pub fn value(given: &Bound<PyAny>) -> PyResult<Value> {
    if given.is_instance_of::<PyBool>() {
        given.extract().map(Value::Boolean)
    } else if given.is_instance_of::<PyString>() {
        given.extract().map(Value::Text)
    } else {
        given.extract().map(Value::Number).or_else(|_| given.extract().map(Value::Vector))
    }
}

pub fn python_value<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Vector(vector) => vector.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Boolean(truth) => truth.into_bound_py_any(py),
    }
}

/// A table from Python.
#[derive(FromPyObject)]
pub enum Frame<'py> {
    File(PathBuf),
    /// Each has a name or none, and a float array or a list of strings.
    Columns(Vec<(Option<String>, Bound<'py, PyAny>)>),
}

/// Opens a table on any thread.
type Opener = Box<dyn FnOnce(Format) -> Result<Table, TableError> + Send>;

/// Copies what is Python's.
pub fn table(frame: Frame) -> PyResult<Opener> {
    let cells = |(name, cells): (Option<String>, Bound<PyAny>)| match cells.cast::<PyArray1<f64>>()
    {
        Ok(numbers) => Ok((name, Cells::Numbers(numbers.readonly().as_array().to_vec()))),
        Err(_) => Ok((name, Cells::Text(cells.extract()?))),
    };
    Ok(match frame {
        Frame::File(path) => Box::new(|format| Table::open_as(path, format)),
        Frame::Columns(columns) => {
            let columns = columns.into_iter().map(cells).collect::<PyResult<_>>()?;
            Box::new(|_| Table::from_columns("the data", columns))
        }
    })
}

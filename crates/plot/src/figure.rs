//! What a figure shows, apart from how it is drawn.

use crate::drawing::Drawing;
use crate::series::{Kind, Series};
use crate::style::Palette;
use crate::text::Text;
use crate::{data, layout};

/// Panels in a grid. Two columns fill a journal's page width.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) panels: Vec<Panel>,
}

impl Figure {
    /// The panels, two to a row. Several are lettered (a), (b) and so on.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { panels: panels.into_iter().collect() }
    }

    /// Draws it. The same figure always gives the same bytes.
    pub fn draw(&self) -> Drawing {
        let palette = Palette::new(self.panels.iter().flat_map(|panel| &panel.series));
        Drawing {
            svg: layout::draw(self, &palette),
            csv: data::tidy(self, &palette),
            left_out: self.panels.iter().map(Panel::left_out).sum(),
        }
    }
}

/// Two axes, the series between them, and their legend.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) title: Text,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    pub(crate) legend_title: Text,
}

impl Panel {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: Text::default(), x, y, series: Vec::new(), legend_title: Text::default() }
    }

    /// Sets the line above the panel.
    pub fn title(self, title: impl Into<Text>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the legend's first line, which says what each [`Series::detail`] is.
    pub fn legend_title(self, title: impl Into<Text>) -> Self {
        Self { legend_title: title.into(), ..self }
    }

    /// Adds a series.
    pub fn with(self, series: Series) -> Self {
        self.with_all([series])
    }

    /// Adds several series.
    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    pub(crate) fn shows(&self, (x, y): (f64, f64)) -> bool {
        self.x.shows(x) && self.y.shows(y)
    }

    pub(crate) fn left_out(&self) -> usize {
        let data =
            self.series.iter().filter(|series| !matches!(series.kind, Kind::Level | Kind::Guide));
        data.flat_map(|series| &series.points).filter(|&&point| !self.shows(point)).count()
    }
}

/// An axis. It spans the data unless an end is fixed.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) label: Text,
    pub(crate) log: bool,
    pub(crate) from: Option<f64>,
    pub(crate) to: Option<f64>,
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<Text>) -> Self {
        Self { label: label.into(), log: false, from: None, to: None }
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<Text>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Fixes the lower end; what lies beyond is clipped. An end that the axis cannot show is ignored.
    pub fn min(self, value: f64) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Fixes the upper end, like [`Axis::min`].
    pub fn max(self, value: f64) -> Self {
        Self { to: Some(value), ..self }
    }

    pub(crate) fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }
}

//! A figure's data as tidy CSV, with enough of its look to draw it again.

use std::fmt::Debug;

use flatrate_table::csv_cell;
use plotters::style::RGBColor;

use crate::figure::{Axis, Figure};
use crate::marks::scales;
use crate::scale::Scale;
use crate::series::Kind;
use crate::style::{Palette, Style};
use crate::text::Text;

/// A row for every point, drawn or not. What holds for a whole series or panel, other than its name,
/// stands in its first row only.
pub fn tidy(figure: &Figure, palette: &Palette) -> String {
    let mut csv = String::from(
        "panel,curve,series,kind,x,y,low,high,detail,colour,marker,hollow,dashed,\
         title,x_label,x_scale,x_min,x_max,y_label,y_scale,y_min,y_max\n",
    );
    for (panel_number, panel) in (1..).zip(&figure.panels) {
        let (x, y) = scales(panel);
        let title = text(&panel.title);
        let mut of_panel = Some(format!("{title},{},{}", axis(&panel.x, x), axis(&panel.y, y)));
        for (curve, series) in (1..).zip(&panel.series) {
            let Style { colour: RGBColor(red, green, blue), shape, hollow } = palette.style(series);
            let names =
                format!("{panel_number},{curve},{},{}", text(&series.label), word(series.kind));
            let (detail, shape, dashed) =
                (text(&series.detail), word(shape), series.dashes.is_some());
            let mut of_series =
                Some(format!("{detail},#{red:02X}{green:02X}{blue:02X},{shape},{hollow},{dashed}"));
            for (index, &(x, y)) in series.points.iter().enumerate() {
                let x = if series.kind == Kind::Level { String::new() } else { format!("{x:?}") };
                let band = series.band.get(index).map(|(low, high)| format!("{low:?},{high:?}"));
                csv += &format!(
                    "{names},{x},{y:?},{},{},{}\n",
                    band.as_deref().unwrap_or(","),
                    of_series.take().as_deref().unwrap_or(",,,,"),
                    of_panel.take().as_deref().unwrap_or(",,,,,,,,"),
                );
            }
        }
    }
    csv
}

fn text(text: &Text) -> String {
    csv_cell(&text.to_string())
}

fn word(variant: impl Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn axis(axis: &Axis, scale: Scale) -> String {
    let [low, high] = scale.ends();
    format!("{},{},{low:?},{high:?}", text(&axis.label), if axis.log { "log" } else { "linear" })
}

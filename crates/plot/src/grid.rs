//! Rows of text between rules, typeset like figures.

use plotters::style::BLACK;

use crate::canvas::{self, Anchor, LARGE, SMALL};
use crate::glyphs;
use crate::text::Text;

const ROW: f64 = 125.0;
const GAP: f64 = 110.0;
const MARGIN: f64 = 60.0;

/// The SVG of grids, one under another. Each is a title and rows of equal length, the header first.
pub fn draw_grids(grids: &[(&Text, Vec<&Vec<Text>>)]) -> String {
    let width = |(title, rows): &(&Text, Vec<_>)| {
        column_widths(rows).iter().sum::<f64>().max(glyphs::width(title, LARGE))
    };
    let width = grids.iter().map(width).fold(ROW, f64::max);
    let height = grids.iter().map(|(_, rows)| (rows.len() as f64 + 2.6) * ROW).sum::<f64>();
    canvas::render(width + 2.0 * MARGIN, height + MARGIN, |canvas| {
        let rule = |y: f64| [(MARGIN, y + 0.65 * ROW), (MARGIN + width, y + 0.65 * ROW)];
        let mut y = MARGIN + ROW / 2.0;
        for (title, rows) in grids {
            canvas.text(title, (MARGIN, y), Anchor::Left, LARGE, width);
            let widths = column_widths(rows);
            let stretch = width / widths.iter().sum::<f64>();
            for (index, row) in rows.iter().enumerate() {
                if let Some(&thickness) = [9, 5].get(index) {
                    canvas.line(&rule(y), BLACK, thickness);
                    y += 0.3 * ROW;
                }
                y += ROW;
                let mut x = MARGIN + GAP / 2.0;
                for (cell, width) in row.iter().zip(&widths) {
                    canvas.text(cell, (x, y), Anchor::Left, SMALL, *width);
                    x += width * stretch;
                }
            }
            canvas.line(&rule(y), BLACK, 9);
            y += 2.0 * ROW;
        }
    })
}

fn column_widths(rows: &[&Vec<Text>]) -> Vec<f64> {
    let width = |column: usize| {
        rows.iter().map(|row| glyphs::width(&row[column], SMALL) + GAP).fold(0.0, f64::max)
    };
    (0..rows.first().map_or(0, |header| header.len())).map(width).collect()
}

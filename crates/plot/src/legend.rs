//! A panel's legend.

use plotters::style::{RGBColor, WHITE};

use crate::canvas::{Anchor, Canvas, SMALL};
use crate::figure::Panel;
use crate::geometry::{Point, Rect};
use crate::glyphs;
use crate::marks::{Marks, draw_line};
use crate::series::{Kind, Series};
use crate::style::Palette;
use crate::text::Text;

pub const ROW: f64 = 104.0;
const SAMPLE: f64 = 150.0;
const GAP: f64 = 45.0;
const GUTTER: f64 = 110.0;
/// Entries past this many are counted, not listed.
const MOST_ENTRIES: usize = 60;

/// Entries in columns.
pub struct Legend<'a> {
    title: &'a Text,
    entries: Vec<&'a Series>,
    unlisted: usize,
    label_width: f64,
    /// Their widths.
    columns: Vec<f64>,
    rows: usize,
    pub width: f64,
}

impl<'a> Legend<'a> {
    /// Lays the entries out in as many columns as fit in `room`, up to `most_columns`.
    pub fn new(panel: &'a Panel, room: f64, most_columns: usize) -> Self {
        let mut entries: Vec<_> =
            panel.series.iter().filter(|series| !series.label.is_empty()).collect();
        let unlisted = entries.len().saturating_sub(MOST_ENTRIES);
        entries.truncate(MOST_ENTRIES);
        let width = |text: &Text| glyphs::width(text, SMALL);
        let detailed = || entries.iter().filter(|series| !series.detail.is_empty());
        let detail_width = detailed().map(|series| GAP + width(&series.detail)).fold(0.0, f64::max);
        let label_width = detailed().map(|series| width(&series.label)).fold(0.0, f64::max);
        let label_width = label_width.min((room - SAMPLE - GAP - detail_width).max(room / 3.0));
        let entry_width = |series: &&Series| {
            let text = if series.detail.is_empty() {
                width(&series.label)
            } else {
                label_width + detail_width
            };
            (SAMPLE + GAP + text).min(room)
        };
        let widths: Vec<_> = entries.iter().map(entry_width).collect();
        let columns = |rows: usize| -> Vec<f64> {
            widths.chunks(rows).map(|column| column.iter().copied().fold(0.0, f64::max)).collect()
        };
        let total =
            |rows: usize| columns(rows).iter().map(|width| width + GUTTER).sum::<f64>() - GUTTER;
        let fewest = entries.len().div_ceil(most_columns).max(1);
        let rows =
            (fewest..entries.len()).find(|&rows| total(rows) <= room).unwrap_or(entries.len());
        let title = &panel.legend_title;
        let width = total(rows.max(1)).max(width(title).min(room));
        Self { title, entries, unlisted, label_width, columns: columns(rows.max(1)), rows, width }
    }

    pub fn height(&self) -> f64 {
        (self.rows + usize::from(!self.title.is_empty()) + usize::from(self.unlisted > 0)) as f64
            * ROW
    }

    /// Whether the two say the same, so that one can stand for both.
    pub fn repeats(&self, other: &Self) -> bool {
        let key = |series: &&'a Series| {
            (&series.label, &series.detail, &series.ink, series.kind, series.dashes)
        };
        self.title == other.title && self.entries.iter().map(key).eq(other.entries.iter().map(key))
    }

    fn bounds(&self, (left, top): Point) -> Rect {
        Rect { left, top, right: left + self.width, bottom: top + self.height() }.grown(25.0)
    }

    /// A place for its top left corner, inside the frame and clear of all the marks.
    pub fn free_corner(&self, frame: Rect, marks: &[Marks]) -> Option<Point> {
        let inner = frame.grown(-65.0);
        let (right, bottom) = (inner.right - self.width, inner.bottom - self.height());
        let middle = (inner.top + bottom) / 2.0;
        [
            (right, inner.top),
            (inner.left, bottom),
            (inner.left, inner.top),
            (right, bottom),
            (right, middle),
            (inner.left, middle),
        ]
        .into_iter()
        .filter(|_| right >= inner.left && bottom >= inner.top)
        .find(|&corner| {
            self.height() == 0.0
                || !marks.iter().any(|marks| marks.touch(self.bounds(corner).grown(15.0)))
        })
    }

    /// Draws it with its top left corner here, `boxed` if that is over the grid.
    pub fn draw(&self, canvas: &mut Canvas, palette: &Palette, corner: Point, boxed: bool) {
        if boxed && self.height() > 0.0 {
            canvas.fill(self.bounds(corner), WHITE);
            canvas.outline(&self.bounds(corner).corners(), RGBColor(200, 200, 200), 4);
        }
        let (left, mut top) = (corner.0, corner.1 + ROW / 2.0);
        if !self.title.is_empty() {
            canvas.text(self.title, (left, top), Anchor::Left, SMALL, self.width);
            top += ROW;
        }
        for (index, series) in self.entries.iter().enumerate() {
            let column = index / self.rows;
            let x = left + self.columns[..column].iter().map(|width| width + GUTTER).sum::<f64>();
            let y = top + (index % self.rows) as f64 * ROW;
            draw_sample(canvas, series, palette, (x, y));
            let (start, room) = (x + SAMPLE + GAP, self.columns[column] - SAMPLE - GAP);
            let label_room = if series.detail.is_empty() { room } else { self.label_width };
            canvas.text(&series.label, (start, y), Anchor::Left, SMALL, label_room);
            let indent = label_room + GAP;
            canvas.text(&series.detail, (start + indent, y), Anchor::Left, SMALL, room - indent);
        }
        if self.unlisted > 0 {
            let more = format!("and {} more", self.unlisted).into();
            canvas.text(
                &more,
                (left, top + self.rows as f64 * ROW),
                Anchor::Left,
                SMALL,
                self.width,
            );
        }
    }
}

fn draw_sample(canvas: &Canvas, series: &Series, palette: &Palette, (x, y): Point) {
    let style = palette.style(series);
    if series.kind == Kind::Cells {
        return canvas.fill(
            Rect { left: x, top: y - 35.0, right: x + SAMPLE, bottom: y + 35.0 },
            style.colour,
        );
    }
    if series.kind != Kind::Diamond {
        draw_line(canvas, &[(x, y), (x + SAMPLE, y)], series, style);
    }
    if !matches!(series.kind, Kind::Guide | Kind::Level) {
        style.draw_marker(canvas, (x + SAMPLE / 2.0, y));
    }
}

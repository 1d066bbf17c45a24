//! Places the panels, their axes and their legends on the page.

use plotters::style::{BLACK, RGBColor};

use crate::canvas::{self, Anchor, Canvas, LARGE, SMALL};
use crate::figure::{Figure, Panel};
use crate::geometry::{Point, Rect};
use crate::glyphs;
use crate::legend::{Legend, ROW};
use crate::marks::{Marks, View, scales};
use crate::scale::{Scale, Tick};
use crate::series::Kind;
use crate::style::Palette;
use crate::text::Text;

/// A panel with its margins is 3.5 inches wide, which is one column of a journal.
const PANEL_WIDTH: f64 = 2520.0;
const FRAME_HEIGHT: f64 = 1550.0;
const ABOVE: f64 = 180.0;
const BELOW: f64 = 310.0;
const RIGHT: f64 = 110.0;
/// From a panel's left edge to its tick labels.
const LEFT: f64 = 190.0;

/// A panel with its place on the page.
struct Placed<'a> {
    panel: &'a Panel,
    title: Text,
    left: f64,
    view: View,
    marks: Vec<Marks>,
}

/// A legend, its top left corner, and whether that is inside a frame.
type PlacedLegend<'a> = (Legend<'a>, Point, bool);

pub fn draw(figure: &Figure, palette: &Palette) -> String {
    let columns = figure.panels.len().clamp(1, 2);
    let width = columns as f64 * PANEL_WIDTH;
    let scales: Vec<_> = figure.panels.iter().map(scales).collect();
    // One margin for all, so that the frames line up.
    let margin =
        LEFT + 45.0 + scales.iter().map(|(_, y)| widest_label(&y.ticks())).fold(0.0, f64::max);
    let (mut placed, mut legends, mut top) = (Vec::new(), Vec::new(), 0.0);
    for row in figure.panels.chunks(columns) {
        for (column, panel) in row.iter().enumerate() {
            let title = match u8::try_from(placed.len()) {
                Ok(index @ ..26) if figure.panels.len() > 1 => {
                    Text::from(format!("({}) ", char::from(b'a' + index))) + panel.title.clone()
                }
                _ => panel.title.clone(),
            };
            let corner = (column as f64 * PANEL_WIDTH, top);
            placed.push(Placed::new(panel, title, scales[placed.len()], corner, margin));
        }
        top += ABOVE + FRAME_HEIGHT + BELOW;
        if row.iter().any(|panel| panel.left_out() > 0) {
            top += ROW;
        }
        let row_legends = place_legends(&placed[placed.len() - row.len()..], top);
        let beneath = row_legends.iter().filter(|(_, _, inside)| !inside);
        top += beneath.map(|(legend, ..)| legend.height() + 50.0).fold(0.0, f64::max);
        legends.extend(row_legends);
    }
    canvas::render(width, top.max(ROW), |canvas| {
        placed.iter().for_each(|panel| panel.draw(canvas, palette));
        legends
            .iter()
            .for_each(|(legend, corner, inside)| legend.draw(canvas, palette, *corner, *inside));
    })
}

fn widest_label(ticks: &[Tick]) -> f64 {
    ticks
        .iter()
        .flat_map(|tick| &tick.label)
        .map(|label| glyphs::width(label, SMALL))
        .fold(0.0, f64::max)
}

/// A row's legends go inside their frames if each has a free corner, and beneath them otherwise.
fn place_legends<'a>(row: &[Placed<'a>], beneath: f64) -> Vec<PlacedLegend<'a>> {
    let inside = row.iter().map(|placed| {
        let legend = Legend::new(placed.panel, PANEL_WIDTH, 1);
        let corner = legend.free_corner(placed.view.frame, &placed.marks)?;
        Some((legend, corner, true))
    });
    if let Some(legends) = inside.collect() {
        return legends;
    }
    let centred = |panels: &[Placed<'a>]| {
        let (first, last) = (&panels[0], &panels[panels.len() - 1]);
        let (left, right) = (first.left + 60.0, last.view.frame.right + 50.0);
        let legend = Legend::new(first.panel, right - left, usize::MAX);
        let start = (first.view.frame.left + last.view.frame.right - legend.width) / 2.0;
        let corner = (start.min(right - legend.width).max(left), beneath);
        (legend, corner, false)
    };
    let own: Vec<_> = row.chunks(1).map(centred).collect();
    if own.iter().all(|(legend, ..)| legend.repeats(&own[0].0)) { vec![centred(row)] } else { own }
}

impl<'a> Placed<'a> {
    fn new(
        panel: &'a Panel,
        title: Text,
        (x, y): (Scale, Scale),
        (left, top): Point,
        margin: f64,
    ) -> Self {
        let (top, right) = (top + ABOVE, left + PANEL_WIDTH - RIGHT);
        let view = View {
            frame: Rect { left: left + margin, top, right, bottom: top + FRAME_HEIGHT },
            x,
            y,
        };
        let marks = (0..panel.series.len()).map(|index| Marks::new(panel, index, &view)).collect();
        Self { panel, title, left, view, marks }
    }

    fn draw(&self, canvas: &mut Canvas, palette: &Palette) {
        self.draw_ticks(canvas);
        let mut layers: Vec<_> = self.panel.series.iter().zip(&self.marks).collect();
        layers.iter().for_each(|(series, marks)| marks.draw_areas(canvas, palette.style(series)));
        canvas.outline(&self.view.frame.corners(), BLACK, 6);
        layers.sort_by_key(|(series, _)| series.kind == Kind::Diamond);
        layers
            .iter()
            .for_each(|(series, marks)| marks.draw_lines(canvas, series, palette.style(series)));

        let Rect { left, top, right, bottom } = self.view.frame;
        let (centre, room) = (self.view.across(0.5), right - left + RIGHT);
        canvas.text(&self.title, (centre, top - 90.0), Anchor::Centre, LARGE, room);
        canvas.text(&self.panel.x.label, (centre, bottom + 220.0), Anchor::Centre, LARGE, room);
        let beside = (left - 135.0 - widest_label(&self.view.y.ticks()), self.view.up(0.5));
        canvas.text(&self.panel.y.label, beside, Anchor::Upwards, LARGE, FRAME_HEIGHT + ABOVE);
        let note = match self.panel.left_out() {
            0 => return,
            1 => "1 point is not shown: it is off the scale (0 or ∞)".into(),
            count => format!("{count} points are not shown: they are off the scale (0 or ∞)"),
        };
        canvas.text(
            &note.into(),
            (centre, bottom + BELOW + 30.0),
            Anchor::Centre,
            0.9 * SMALL,
            room,
        );
    }

    fn draw_ticks(&self, canvas: &mut Canvas) {
        const GRID: RGBColor = RGBColor(232, 232, 232);
        let Rect { left, top, right, bottom } = self.view.frame;
        let length = |tick: &Tick| if tick.label.is_some() { 30.0 } else { 16.0 };
        let mut taken = f64::NEG_INFINITY;
        for tick in self.view.x.ticks() {
            let x = self.view.across(tick.share);
            canvas.line(&[(x, bottom), (x, bottom + length(&tick))], BLACK, 5);
            let Some(label) = tick.label else { continue };
            canvas.line(&[(x, top), (x, bottom)], GRID, 5);
            let half = glyphs::width(&label, SMALL) / 2.0;
            let x = x.min(right + RIGHT - half - 10.0);
            if x - half > taken + 25.0 {
                canvas.text(&label, (x, bottom + 100.0), Anchor::Centre, SMALL, PANEL_WIDTH);
                taken = x + half;
            }
        }
        for tick in self.view.y.ticks() {
            let y = self.view.up(tick.share);
            canvas.line(&[(left - length(&tick), y), (left, y)], BLACK, 5);
            let Some(label) = tick.label else { continue };
            canvas.line(&[(left, y), (right, y)], GRID, 5);
            canvas.text(&label, (left - 45.0, y), Anchor::Right, SMALL, PANEL_WIDTH);
        }
    }
}

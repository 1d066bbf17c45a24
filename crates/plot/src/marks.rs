//! A panel's series as shapes on the page.

use plotters::style::Color;

use crate::canvas::Canvas;
use crate::figure::Panel;
use crate::geometry::{Point, Rect, thin};
use crate::scale::Scale;
use crate::series::{Kind, Series};
use crate::style::Style;

/// A line with more points than this gets only a few markers.
const MOST_MARKERS: usize = 24;
const FEW_MARKERS: usize = 7;
const MARKER_ROOM: f64 = 70.0;

/// Maps data into a panel's frame.
pub struct View {
    pub frame: Rect,
    pub x: Scale,
    pub y: Scale,
}

/// The two scales that fit a panel's data.
pub fn scales(panel: &Panel) -> (Scale, Scale) {
    let data = || panel.series.iter().filter(|series| series.kind != Kind::Guide);
    let within =
        |x: f64| panel.x.from.is_none_or(|from| x >= from) && panel.x.to.is_none_or(|to| x <= to);
    let xs = data().flat_map(|series| &series.points).map(|point| point.0);
    let ys = data().flat_map(|series| {
        let shown = |(_, point): &(usize, &Point)| series.kind == Kind::Level || within(point.0);
        series.points.iter().enumerate().filter(shown).flat_map(|(index, point)| {
            let (low, high) = series.band.get(index).copied().unwrap_or((point.1, point.1));
            [point.1, low, high]
        })
    });
    let margin = if data().any(|series| series.kind == Kind::Cells) { 0.0 } else { 0.04 };
    (Scale::fit(&panel.x, xs, margin), Scale::fit(&panel.y, ys, margin))
}

impl View {
    pub fn across(&self, share: f64) -> f64 {
        self.frame.left + share * (self.frame.right - self.frame.left)
    }

    pub fn up(&self, share: f64) -> f64 {
        self.frame.bottom + share * (self.frame.top - self.frame.bottom)
    }

    fn place(&self, (x, y): Point) -> Point {
        (self.across(self.x.share(x)), self.up(self.y.share(y)))
    }
}

/// What is drawn for one series.
#[derive(Default)]
pub struct Marks {
    cells: Vec<Rect>,
    bands: Vec<Vec<Point>>,
    lines: Vec<Vec<Point>>,
    markers: Vec<Point>,
}

impl Marks {
    /// The shapes of the panel's series number `index`.
    pub fn new(panel: &Panel, index: usize, view: &View) -> Self {
        let series = &panel.series[index];
        // A line along the frame's edge is inside, whatever the rounding.
        let frame = view.frame.grown(0.5);
        let stretches: Vec<Vec<Point>> = match series.kind {
            Kind::Level if panel.y.shows(series.points[0].1) => {
                vec![view.x.ends().map(|x| view.place((x, series.points[0].1))).into()]
            }
            _ => (series.points.split(|&point| !panel.shows(point)))
                .map(|stretch| stretch.iter().map(|&point| view.place(point)).collect())
                .collect(),
        };
        let visible =
            || stretches.iter().flatten().copied().filter(|&point| frame.contains(point)).collect();
        let pieces = stretches.iter().flat_map(|line| match series.kind {
            Kind::Cells | Kind::Diamond => Vec::new(),
            Kind::Steps => frame.clip_line(&staircase(line)),
            Kind::Line | Kind::Guide | Kind::Level => frame.clip_line(line),
        });
        let lines = pieces.map(|piece| thin(&piece)).collect();
        let mut marks = Self { bands: bands(panel, series, view), lines, ..Self::default() };
        match series.kind {
            Kind::Cells => marks.cells = cells(panel, visible(), view),
            Kind::Diamond => marks.markers = visible(),
            Kind::Guide | Kind::Level => {}
            Kind::Line | Kind::Steps => {
                marks.markers = spaced(visible(), (index as f64 + 0.5) / panel.series.len() as f64);
            }
        }
        marks
    }

    /// Whether any part lies in `rect`.
    pub fn touch(&self, rect: Rect) -> bool {
        !self.cells.is_empty()
            || self.markers.iter().any(|&marker| rect.grown(25.0).contains(marker))
            || self.lines.iter().any(|line| !rect.clip_line(line).is_empty())
            || self.bands.iter().any(|band| !rect.clip_polygon(band.clone()).is_empty())
    }

    pub fn draw_areas(&self, canvas: &Canvas, style: Style) {
        self.cells.iter().for_each(|&cell| canvas.fill(cell, style.colour));
        self.bands.iter().for_each(|band| canvas.polygon(band, style.colour.mix(0.13)));
    }

    pub fn draw_lines(&self, canvas: &Canvas, series: &Series, style: Style) {
        self.lines.iter().for_each(|line| draw_line(canvas, line, series, style));
        self.markers.iter().for_each(|&marker| style.draw_marker(canvas, marker));
    }
}

pub fn draw_line(canvas: &Canvas, line: &[Point], series: &Series, style: Style) {
    let width = if matches!(series.kind, Kind::Guide | Kind::Level) { 9 } else { 12 };
    canvas.stroke(line, style.colour, width, series.dashes);
}

fn staircase(line: &[Point]) -> Vec<Point> {
    let treads = line.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1)]);
    treads.chain(line.last().copied()).collect()
}

/// All the points if they are few, or some evenly spread. `phase` keeps two lines' markers apart.
fn spaced(points: Vec<Point>, phase: f64) -> Vec<Point> {
    let mut chosen = if points.len() <= MOST_MARKERS {
        points
    } else {
        let (left, right) = (points[0].0, points[points.len() - 1].0);
        (0..FEW_MARKERS)
            .map(|marker| left + (right - left) * (marker as f64 + phase) / FEW_MARKERS as f64)
            .filter_map(|x| points.get(points.partition_point(|point| point.0 < x)).copied())
            .collect()
    };
    chosen.dedup_by(|next, kept| (next.0 - kept.0).hypot(next.1 - kept.1) < MARKER_ROOM);
    chosen
}

fn bands(panel: &Panel, series: &Series, view: &View) -> Vec<Vec<Point>> {
    let ranges: Vec<_> = series.points.iter().zip(&series.band).collect();
    ranges
        .split(|&(&point, range)| !panel.shows(point) || range.0.is_nan() || range.1.is_nan())
        .map(|stretch| {
            let lows: Vec<_> =
                stretch.iter().map(|(point, range)| view.place((point.0, range.0))).collect();
            let highs: Vec<_> =
                stretch.iter().rev().map(|(point, range)| view.place((point.0, range.1))).collect();
            view.frame.clip_polygon([thin(&lows), thin(&highs)].concat())
        })
        .filter(|corners| corners.len() > 2)
        .collect()
}

/// Rectangles around the centres, joined along each row to keep the file small.
fn cells(panel: &Panel, mut centres: Vec<Point>, view: &View) -> Vec<Rect> {
    let grid = panel
        .series
        .iter()
        .filter(|series| series.kind == Kind::Cells)
        .flat_map(|series| &series.points);
    let (xs, ys) =
        grid.filter(|&&point| panel.shows(point)).map(|&point| view.place(point)).unzip();
    let (width, height) = (least_gap(xs), least_gap(ys));
    centres.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.total_cmp(&b.0)));
    // A little overlap hides the seams that smoothing leaves between rows.
    let (half_width, half_height) = (width / 2.0 + 2.0, height / 2.0 + 2.0);
    centres
        .chunk_by(|a, b| a.1 == b.1 && b.0 - a.0 < 1.5 * width)
        .map(|row| Rect {
            left: (row[0].0 - half_width).max(view.frame.left),
            right: (row[row.len() - 1].0 + half_width).min(view.frame.right),
            top: (row[0].1 - half_height).max(view.frame.top),
            bottom: (row[0].1 + half_height).min(view.frame.bottom),
        })
        .collect()
}

fn least_gap(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .filter(|&gap| gap > 1e-6)
        .fold(f64::INFINITY, f64::min)
}

//! The drawing surface: shapes through plotters, text above them.
//!
//! Plotters rounds to whole units, so a unit is a tenth of a typographic point.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, PathElement, Polygon, Rectangle};
use plotters::prelude::{DrawingArea, IntoDrawingArea, SVGBackend};
use plotters::style::{Color, RGBAColor, RGBColor, WHITE};

use crate::geometry::{Point, Rect};
use crate::glyphs::{self, Lettering};
use crate::text::Text;

/// Canvas units in one of the SVG's pixels, which is half a point: a screen shows twice the printed size.
pub const UNITS_PER_PIXEL: f64 = 5.0;
/// The font size of titles and axis labels.
pub const LARGE: f64 = 90.0;
/// The font size of ticks, legends and notes.
pub const SMALL: f64 = 78.0;

const IN_MEMORY: &str = "drawing to a string cannot fail";

/// The point of a line of text that is put at the given place.
#[derive(Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
    /// The centre of text that reads upwards.
    Upwards,
}

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    lettering: Lettering,
}

/// The SVG document of what `paint` draws on a white page.
pub fn render(width: f64, height: f64, paint: impl FnOnce(&mut Canvas)) -> String {
    let (width, height) = (width.ceil(), height.ceil());
    let mut shapes = String::new();
    let lettering = {
        let backend = SVGBackend::with_string(&mut shapes, (width as u32, height as u32));
        let mut canvas =
            Canvas { area: backend.into_drawing_area(), lettering: Lettering::default() };
        canvas.fill(Rect { left: 0.0, top: 0.0, right: width, bottom: height }, WHITE);
        paint(&mut canvas);
        canvas.area.present().expect(IN_MEMORY);
        canvas.lettering.finish()
    };
    // Plotters' root element gives way to one that scales the page down.
    let shapes: Vec<_> = shapes.lines().collect();
    let shapes = shapes[1..shapes.len() - 1].join("\n").replace(" opacity=\"1\"", "");
    // Only fills are translucent, and a renderer needs no extra layer for those.
    let shapes = shapes.replace(" opacity=", " fill-opacity=");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\">\n\
         {shapes}\n{lettering}</svg>\n",
        width / UNITS_PER_PIXEL,
        height / UNITS_PER_PIXEL,
    )
}

fn whole((x, y): Point) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

fn rounded(points: &[Point]) -> Vec<(i32, i32)> {
    points.iter().copied().map(whole).collect()
}

impl Canvas<'_> {
    pub fn line(&self, points: &[Point], colour: RGBColor, width: u32) {
        let path = PathElement::new(rounded(points), colour.stroke_width(width));
        self.area.draw(&path).expect(IN_MEMORY);
    }

    /// A line with dashes and gaps of the given lengths, or a solid one.
    pub fn stroke(
        &self,
        points: &[Point],
        colour: RGBColor,
        width: u32,
        dashes: Option<(u32, u32)>,
    ) {
        let Some((dash, gap)) = dashes else { return self.line(points, colour, width) };
        let path = DashedPathElement::new(rounded(points), dash, gap, colour.stroke_width(width));
        self.area.draw(&path).expect(IN_MEMORY);
    }

    pub fn polygon(&self, corners: &[Point], colour: RGBAColor) {
        self.area.draw(&Polygon::new(rounded(corners), colour)).expect(IN_MEMORY);
    }

    pub fn outline(&self, corners: &[Point], colour: RGBColor, width: u32) {
        // Going on past the start closes the last joint.
        self.line(&[corners, &corners[..2]].concat(), colour, width);
    }

    pub fn fill(&self, rect: Rect, colour: RGBColor) {
        let corners = [whole((rect.left, rect.top)), whole((rect.right, rect.bottom))];
        self.area.draw(&Rectangle::new(corners, colour.filled())).expect(IN_MEMORY);
    }

    /// Writes a line whose middle height is at the given point. Text wider than `room` shrinks a
    /// little, and is then cut short.
    pub fn text(&mut self, text: &Text, (x, y): Point, anchor: Anchor, size: f64, room: f64) {
        if text.is_empty() {
            return;
        }
        let size = size * (room / glyphs::width(text, size)).clamp(0.8, 1.0);
        let width = glyphs::width(text, size).min(room);
        let drop = 0.36 * size;
        let (x, y, turn) = match anchor {
            Anchor::Left => (x, y + drop, ""),
            Anchor::Centre => (x - width / 2.0, y + drop, ""),
            Anchor::Right => (x - width, y + drop, ""),
            Anchor::Upwards => (x + drop, y + width / 2.0, " rotate(-90)"),
        };
        self.lettering.add(text, size, room, &format!("translate({x:.0} {y:.0}){turn}"));
    }
}

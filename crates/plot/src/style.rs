//! One colour and marker for each method.
//!
//! The colours are from Okabe and Ito's and Paul Tol's colour-blind-safe sets. No set tells fourteen
//! lines apart, so each built-in method has a marker of its own too.

use std::collections::HashMap;
use std::f64::consts::TAU;

use plotters::style::{BLACK, Color, RGBColor, WHITE};

use crate::canvas::Canvas;
use crate::geometry::Point;
use crate::series::{Ink, Series};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Circle,
    Square,
    Up,
    Down,
    Plus,
    Cross,
    Star,
    Left,
    Right,
    Diamond,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub colour: RGBColor,
    pub shape: Shape,
    pub hollow: bool,
}

const fn style(rgb: u32, shape: Shape, hollow: bool) -> Style {
    Style { colour: RGBColor((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8), shape, hollow }
}

const METHODS: [(&str, Style); 14] = [
    ("gd", style(0x0072B2, Shape::Circle, false)),
    ("egd", style(0xE69F00, Shape::Square, false)),
    ("normgd", style(0x009E73, Shape::Up, false)),
    ("em", style(0x56B4E9, Shape::Down, false)),
    ("bfgs", style(0xCC79A7, Shape::Plus, false)),
    ("newton", style(0x332288, Shape::Cross, false)),
    ("auto", style(0x000000, Shape::Star, false)),
    ("lbfgs", style(0xD55E00, Shape::Circle, true)),
    ("nesterov", style(0x999933, Shape::Square, true)),
    ("bb", style(0x882255, Shape::Up, true)),
    ("polyak", style(0x44AA99, Shape::Down, true)),
    ("adam", style(0xAA4499, Shape::Left, true)),
    ("trust-region", style(0x777777, Shape::Right, true)),
    ("squarem", style(0x117733, Shape::Star, true)),
];

/// The first colours of other labels. With the methods' they number 16, which is coprime to the 9 shapes.
const OTHER_COLOURS: [RGBColor; 2] = [RGBColor(0xEE, 0x33, 0x77), RGBColor(0x66, 0x33, 0x00)];

/// The markers of other labels, starting with those that no built-in method has.
const SHAPES: [Shape; 9] = {
    use Shape::*;
    [Right, Left, Star, Circle, Square, Up, Down, Plus, Cross]
};

/// The look of every key in one figure.
pub struct Palette(HashMap<String, Style>);

impl Palette {
    pub fn new<'a>(series: impl Iterator<Item = &'a Series>) -> Self {
        let keys: Vec<_> = series
            .filter_map(|series| if let Ink::Key(key) = &series.ink { Some(key) } else { None })
            .collect();
        let (present, absent): (Vec<_>, Vec<_>) =
            METHODS.into_iter().partition(|method| keys.iter().any(|key| *key == method.0));
        // Colours come round again only when all are taken, and then with another marker.
        let (papers, rivals): (Vec<_>, Vec<_>) =
            absent.into_iter().partition(|method| !method.1.hollow);
        let methods = rivals.iter().chain(&papers).chain(&present).map(|method| method.1.colour);
        let colours: Vec<_> = OTHER_COLOURS.into_iter().chain(methods).collect();
        let round = colours.len() * SHAPES.len();
        let mut spare = (0..)
            .map(|index| Style {
                colour: colours[index % colours.len()],
                shape: SHAPES[index % SHAPES.len()],
                hollow: index / round % 2 == 1,
            })
            .filter(|style| METHODS.iter().all(|method| method.1 != *style));
        let mut styles: HashMap<_, _> =
            present.iter().map(|method| (method.0.to_owned(), method.1)).collect();
        for key in keys {
            styles
                .entry(key.clone())
                .or_insert_with(|| spare.next().expect("the supply is endless"));
        }
        Self(styles)
    }

    pub fn style(&self, series: &Series) -> Style {
        match series.ink {
            Ink::Key(ref key) => self.0[key],
            Ink::Shade(index, count) => {
                let place = index as f64 / (count.max(2) - 1) as f64;
                Style {
                    colour: ramp(place),
                    shape: SHAPES[(index + 3) % SHAPES.len()],
                    hollow: true,
                }
            }
            Ink::Neutral => style(0x222222, Shape::Circle, false),
            Ink::Red => style(0xE3120B, Shape::Diamond, false),
            Ink::Tint(true) => style(0xA9D3EE, Shape::Square, false),
            Ink::Tint(false) => style(0xFBE3C0, Shape::Square, false),
        }
    }
}

/// Viridis from 0 to 1, short of its yellow end, which is faint on paper.
fn ramp(place: f64) -> RGBColor {
    const STOPS: [[f64; 3]; 5] =
        [[68., 1., 84.], [65., 68., 135.], [42., 120., 142.], [34., 168., 132.], [122., 209., 81.]];
    let place = 4.0 * place.min(1.0);
    let stop = (place as usize).min(3);
    let mix = |channel: usize| {
        let (from, to) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
        (from + (place - stop as f64) * (to - from)) as u8
    };
    RGBColor(mix(0), mix(1), mix(2))
}

impl Style {
    pub fn draw_marker(self, canvas: &Canvas, (x, y): Point) {
        const ARMS: &[f64] = &[28.0, 12.0, 28.0];
        // Corners evenly spaced in angle: their number, the first one's turn from the top, their radii.
        let (count, turn, radii): (usize, f64, &[f64]) = match self.shape {
            Shape::Circle => (16, 0.0, &[20.0]),
            Shape::Square => (4, 0.125, &[25.0]),
            Shape::Up => (3, 0.0, &[28.0]),
            Shape::Right => (3, 0.25, &[28.0]),
            Shape::Down => (3, 0.5, &[28.0]),
            Shape::Left => (3, 0.75, &[28.0]),
            Shape::Plus => (12, 1.0 / 24.0, ARMS),
            Shape::Cross => (12, 1.0 / 6.0, ARMS),
            Shape::Star => (10, 0.0, &[32.0, 14.0]),
            Shape::Diamond => (4, 0.0, &[42.0, 33.0]),
        };
        let corners: Vec<_> = (0..count)
            .zip(radii.iter().cycle())
            .map(|(corner, radius)| {
                let (sin, cos) = (TAU * (turn + corner as f64 / count as f64)).sin_cos();
                (x + radius * sin, y - radius * cos)
            })
            .collect();
        canvas.polygon(&corners, if self.hollow { WHITE } else { self.colour }.to_rgba());
        if self.hollow {
            canvas.outline(&corners, self.colour, 8);
        } else if self.shape == Shape::Diamond {
            canvas.outline(&corners, BLACK, 5);
        }
    }
}

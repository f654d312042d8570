//! How a series shows its points.

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::font;
use crate::report::Error;

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Pixel = (i32, i32);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// A colour, and the shape of dots.
#[derive(Clone, Copy)]
pub enum Ink {
    /// For what others are compared with.
    Grey,
    /// Neighbouring numbers differ in both colour and shape.
    Nth(usize),
}

pub enum Mark {
    Dots,
    /// Larger dots, for the few that matter.
    Spots,
    Line,
    /// A line through dots.
    Curve,
    /// A line for each two points.
    Links,
    /// An arrow for each two points.
    Arrows,
    /// From the vertical axis.
    Bars,
    /// A unit square with this opacity and text.
    Squares(f64, String),
}

impl Ink {
    fn colour(self) -> RGBColor {
        match self {
            Self::Grey => RGBColor(110, 116, 122),
            Self::Nth(number) => COLOURS[number % COLOURS.len()],
        }
    }

    fn dot(self, canvas: &Canvas, (x, y): Pixel, radius: i32) -> Result<(), Error> {
        let style = self.colour().mix(0.85).filled();
        let (near, far) = (radius, radius + 1);
        let corners = match self {
            Self::Grey => vec![(-near, -near), (near, -near), (near, near), (-near, near)],
            Self::Nth(number) if number % 4 == 1 => vec![(0, -far), (far, near), (-far, near)],
            Self::Nth(number) if number % 4 == 2 => vec![(0, -far), (far, 0), (0, far), (-far, 0)],
            Self::Nth(number) if number % 4 == 3 => vec![(0, far), (far, -near), (-far, -near)],
            Self::Nth(_) => return Ok(canvas.draw(&Circle::new((x, y), radius, style))?),
        };
        let corners = corners.into_iter().map(|(right, down)| (x + right, y + down));
        Ok(canvas.draw(&Polygon::new(corners.collect_vec(), style))?)
    }
}

impl Mark {
    /// Draws a sample for the legend.
    pub(super) fn draw_key(&self, canvas: &Canvas, ink: Ink, (x, y): Pixel) -> Result<(), Error> {
        let place = |(right, up): (f64, f64)| (x + (12.0 * right) as i32, y - (12.0 * up) as i32);
        match self {
            Self::Curve => [Self::Line, Self::Dots]
                .iter()
                .try_for_each(|mark| mark.draw_key(canvas, ink, (x, y))),
            Self::Line | Self::Links | Self::Arrows => {
                self.draw(canvas, ink, &[(-0.75, 0.0), (0.75, 0.0)], &place)
            }
            _ => self.draw(canvas, ink, &[(0.0, 0.0)], &place),
        }
    }

    pub(super) fn draw(
        &self,
        canvas: &Canvas,
        ink: Ink,
        points: &[(f64, f64)],
        place: &dyn Fn((f64, f64)) -> Pixel,
    ) -> Result<(), Error> {
        let (colour, pixels) = (ink.colour(), points.iter().map(|&point| place(point)));
        match self {
            // Thousands of dots on top of one another would only make the file large.
            Self::Dots if points.len() > 1000 => {
                pixels
                    .unique_by(|(x, y)| (x / 4, y / 4))
                    .try_for_each(|it| ink.dot(canvas, it, 3))?;
            }
            Self::Dots => pixels.into_iter().try_for_each(|pixel| ink.dot(canvas, pixel, 3))?,
            Self::Spots => pixels.into_iter().try_for_each(|pixel| ink.dot(canvas, pixel, 6))?,
            Self::Line => {
                canvas.draw(&PathElement::new(pixels.collect_vec(), colour.stroke_width(2)))?;
            }
            Self::Curve => {
                Self::Line.draw(canvas, ink, points, place)?;
                Self::Dots.draw(canvas, ink, points, place)?;
            }
            Self::Links => {
                for (from, to) in pixels.tuples().unique() {
                    canvas.draw(&PathElement::new([from, to], colour.mix(0.5)))?;
                }
            }
            Self::Arrows => {
                for (from, to) in pixels.tuples().unique() {
                    canvas.draw(&PathElement::new(arrow(from, to), colour))?;
                }
            }
            Self::Bars => {
                for &(x, y) in points {
                    let corners = [place((0.0, y + 0.3)), place((x, y - 0.3))];
                    canvas.draw(&Rectangle::new(corners, colour.filled()))?;
                }
            }
            Self::Squares(opacity, text) => {
                for &(x, y) in points {
                    let corners = [place((x - 0.5, y + 0.5)), place((x + 0.5, y - 0.5))];
                    canvas.draw(&Rectangle::new(corners, colour.mix(*opacity).filled()))?;
                    if !text.is_empty() {
                        let style = font().color(if *opacity > 0.75 { &WHITE } else { &BLACK });
                        let style = style.pos(Pos::new(HPos::Center, VPos::Center));
                        canvas.draw_text(text, &style, place((x, y)))?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// A shaft and two barbs, which stop short of the dot that they point at.
fn arrow(from: Pixel, to: Pixel) -> [Pixel; 5] {
    let angle = f64::from(to.1 - from.1).atan2((to.0 - from.0).into());
    let back = |(x, y): Pixel, length: f64, turn: f64| {
        let (down, right) = (angle + turn).sin_cos();
        (x - (length * right).round() as i32, y - (length * down).round() as i32)
    };
    let tip = back(to, 4.0, 0.0);
    [from, tip, back(tip, 6.0, 0.45), tip, back(tip, 6.0, -0.45)]
}

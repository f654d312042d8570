//! The one kind of plot that every figure is an instance of: series of points on two axes.

mod axis;
mod marks;

use std::iter;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Error;
pub use axis::{Axis, Scale};
use marks::Canvas;
pub use marks::{Ink, Mark};

const WIDTH: i32 = 440;
const HEIGHT: i32 = 290;
/// The pixels of a line of the legend, or of one name on the vertical axis.
const LINE: i32 = 20;
/// The pixels that a letter may take.
const LETTER: i32 = 8;
const LONGEST_NAME: usize = 24;
const LONGEST_TITLE: usize = 48;

pub struct Chart {
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

struct Series {
    /// What the legend calls it. It is not in the legend if this is empty.
    name: String,
    mark: Mark,
    ink: Ink,
    points: Vec<(f64, f64)>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new() }
    }

    /// Adds a series on top of the others, without the points that the axes cannot show.
    pub fn add(
        &mut self,
        name: &str,
        mark: Mark,
        ink: Ink,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        let shown = |&(x, y): &(f64, f64)| self.x.scale.can_show(x) && self.y.scale.can_show(y);
        let points: Vec<_> = points.into_iter().filter(shown).collect();
        if !points.is_empty() {
            self.series.push(Series { name: shortened(name, LONGEST_TITLE), mark, ink, points });
        }
    }

    /// `None` if there is nothing to draw.
    pub fn to_svg(&self) -> Result<Option<String>, Error> {
        if self.series.is_empty() {
            return Ok(None);
        }
        let legend = self.legend();
        let top = legend.last().map_or(0, |(_, (_, y))| y + LINE / 2) + 10;
        let height = match (&self.x.scale, &self.y.scale) {
            (_, Scale::Names(names)) => (names.len() as i32 * (LINE + 4)).max(150) + 50,
            _ => HEIGHT,
        };
        let mut svg = String::new();
        let size = (WIDTH as u32, (top + height) as u32);
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        for (series, (x, y)) in legend {
            series.mark.draw_key(&canvas, series.ink, (x + 9, y))?;
            let style = font().pos(Pos::new(HPos::Left, VPos::Center));
            canvas.draw_text(&series.name, &style, (x + 22, y))?;
        }
        self.draw(&canvas, top)?;
        canvas.present()?;
        drop(canvas);
        Ok(Some(svg))
    }

    fn draw(&self, canvas: &Canvas, top: i32) -> Result<(), Error> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let y = self.y.scale.fit(points().map(|point| point.1), LONGEST_NAME);
        let left = y.label_width() + 36;
        let letters = match &self.x.scale {
            Scale::Names(names) => ((WIDTH - left - 20) / LETTER) as usize / names.len().max(1),
            _ => LONGEST_NAME,
        };
        let x = self.x.scale.fit(points().map(|point| point.0), letters);
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(top)
            .margin_left(4)
            .margin_bottom(4)
            .margin_right(20)
            .x_label_area_size(44)
            .y_label_area_size(left)
            .build_cartesian_2d(x.clone(), y.clone())?;
        // A title beside names has only their height to fit in.
        let upright = if matches!(self.y.scale, Scale::Names(_)) { LONGEST_NAME } else { 36 };
        chart
            .configure_mesh()
            .bold_line_style(RGBColor(232, 235, 238))
            .axis_style(RGBColor(140, 146, 152))
            .label_style(font())
            .x_label_formatter(&|&value| x.label(value))
            .y_label_formatter(&|&value| y.label(value))
            .x_desc(shortened(&self.x.title, ((WIDTH - left) / (LETTER - 1)) as usize))
            .y_desc(shortened(&self.y.title, upright))
            .draw()?;
        for Series { mark, ink, points, .. } in &self.series {
            mark.draw(canvas, *ink, points, &|point| chart.backend_coord(&point))?;
        }
        Ok(())
    }

    /// The named series, each with its place, in lines above the plot.
    fn legend(&self) -> Vec<(&Series, (i32, i32))> {
        let (mut x, mut y) = (4, LINE / 2 + 2);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let placed = named.map(|series| {
            let width = 30 + LETTER * series.name.chars().count() as i32;
            if x + width > WIDTH {
                (x, y) = (4, y + LINE);
            }
            x += width;
            (series, (x - width, y))
        });
        placed.collect()
    }
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 16).into()
}

/// At most so many letters, with none that XML forbids.
fn shortened(text: &str, letters: usize) -> String {
    let printable = text.chars().map(|it| if it.is_control() { ' ' } else { it });
    match text.chars().count() > letters {
        true => printable.take(letters.saturating_sub(1)).chain(iter::once('…')).collect(),
        false => printable.collect(),
    }
}

//! Where values fall along an axis, and which of them get labels.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use super::{LETTER, shortened};
use crate::report::number::brief;

/// One direction of a chart.
#[derive(Clone)]
pub struct Axis {
    /// The quantity and its unit.
    pub title: String,
    pub scale: Scale,
}

#[derive(Clone)]
pub enum Scale {
    /// Linear, from zero.
    Amount,
    /// Linear, with labels on whole numbers only.
    Whole,
    Logarithmic,
    /// Value `n` stands for the `n`th name.
    Names(Vec<String>),
}

/// An axis that spans some values.
#[derive(Clone)]
pub(super) struct Fitted {
    logarithmic: bool,
    span: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    pub fn titled(self, title: impl Into<String>) -> Axis {
        Axis { title: title.into(), scale: self }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !matches!(self, Self::Logarithmic))
    }

    /// No name gets more than `letters`.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, letters: usize) -> Fitted {
        let (least, most) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let (span, ticks) = match self {
            Self::Names(names) => {
                let ticks = (0..).zip(names).map(|(at, it)| (at.into(), shortened(it, letters)));
                let span = -0.5..names.len() as f64 - 0.5;
                return Fitted { logarithmic: false, span, ticks: ticks.collect() };
            }
            Self::Amount => linear(0.0..if most > 0.0 { 1.06 * most } else { 1.0 }, 0.0),
            Self::Whole => {
                let margin = f64::max(0.6, 0.04 * (most - least));
                linear(least - margin..most + margin, 1.0)
            }
            Self::Logarithmic => {
                let margin = (most / least).powf(0.05).max(1.2);
                logarithmic(least / margin..most * margin)
            }
        };
        let ticks = ticks.into_iter().map(|tick| (tick, brief(tick))).collect();
        Fitted { logarithmic: matches!(self, Self::Logarithmic), span, ticks }
    }
}

const MOST_TICKS: usize = 7;

fn linear(span: Range<f64>, least_step: f64) -> (Range<f64>, Vec<f64>) {
    let rough = f64::max((span.end - span.start) / (MOST_TICKS - 1) as f64, least_step);
    let decade = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|it| it * decade >= rough).unwrap_or(10.0) * decade;
    let multiples = (span.start / step).ceil() as i64..=(span.end / step).floor() as i64;
    (span, multiples.map(|it| it as f64 * step).collect())
}

fn logarithmic(span: Range<f64>) -> (Range<f64>, Vec<f64>) {
    if span.end < 5.0 * span.start {
        return linear(span, 0.0);
    }
    let decades = span.start.log10().floor() as i32..=span.end.log10().ceil() as i32;
    let within = |factors: &[f64]| {
        let all = decades.clone().cartesian_product(factors).map(|(at, by)| by * 10f64.powi(at));
        all.filter(|tick| span.contains(tick)).collect_vec()
    };
    let dense = Some(within(&[1.0, 2.0, 5.0])).filter(|ticks| ticks.len() <= MOST_TICKS);
    let ticks = dense.unwrap_or_else(|| within(&[1.0]));
    let every = ticks.len().div_ceil(MOST_TICKS).max(1);
    (span, ticks.into_iter().step_by(every).collect())
}

impl Fitted {
    pub fn label(&self, value: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == value).map(|it| it.1.clone()).unwrap_or_default()
    }

    /// The pixels that the longest label takes.
    pub fn label_width(&self) -> i32 {
        self.ticks.iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0) as i32 * LETTER
    }
}

impl Ranged for Fitted {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let [start, end, value] = [self.span.start, self.span.end, *value]
            .map(|it| if self.logarithmic { it.ln() } else { it });
        from + (f64::from(to - from) * (value - start) / (end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().map(|tick| tick.0);
        ticks.filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.span.clone()
    }
}

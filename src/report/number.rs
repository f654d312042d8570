//! Numbers as people read them.

use crate::measure::Timing;

/// Three significant digits, with k, M, G or T from ten thousand on.
pub fn brief(value: f64) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let large = prefixes.into_iter().find(|&(scale, _)| value.abs() >= f64::max(scale, 1e4));
    let (scale, prefix) = large.unwrap_or((1.0, ""));
    let value = value / scale;
    if value != 0.0 && value.abs() < 1e-3 {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 5.0) as usize;
    let digits = format!("{value:.decimals$}");
    let digits = if decimals > 0 { digits.trim_end_matches('0') } else { &digits };
    format!("{}{prefix}", digits.trim_end_matches('.'))
}

/// How much faster `new` is, with the two uncertainties added in quadrature.
pub fn speedup(old: &Timing, new: &Timing) -> String {
    let gain = old.seconds() / new.seconds();
    match old.uncertainty().zip(new.uncertainty()) {
        Some((old, new)) => format!("{gain:.2}× ±{:.2}", gain * old.hypot(new)),
        None => format!("{gain:.2}×"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let values = [0.0, 0.25, 100.0, 1500.0, 23456.0, 2e9, 0.00002, -1.004];
        assert_eq!(values.map(brief), ["0", "0.25", "100", "1500", "23.5k", "2G", "2e-5", "-1"]);
    }
}

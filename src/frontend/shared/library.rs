//! The functions of the C library that only compute a value, and that gcc and clang both build in.

use super::lex::lists;
use crate::ir::Type;

const ONE_REAL: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 \
    expm1 fabs floor log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh \
    tgamma trunc";
const TWO_REALS: &str = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder";
/// What `<math.h>` expands its classification macros to.
const ANY_REAL: &str = "isfinite isinf isinf_sign isnan isnormal signbit";
const CONSTANTS: &str = "huge_val inf nan";

/// How a library function is called.
pub struct Signature {
    /// Its name, without `__builtin_`.
    pub name: String,
    /// What it gives.
    pub result: Type,
    /// What it takes. `None` is an argument that is not converted.
    pub parameters: Vec<Option<Type>>,
}

/// The ways to read a name as a stem and a suffix for the precision.
fn readings(name: &str) -> impl Iterator<Item = (&str, Type)> {
    let suffixes = [("", Type::F64), ("f", Type::F32), ("l", Type::LongDouble)];
    suffixes.into_iter().filter_map(|(suffix, real)| Some((name.strip_suffix(suffix)?, real)))
}

/// The signature of a pure function.
pub fn signature(called: &str) -> Option<Signature> {
    let name = called.strip_prefix("__builtin_").unwrap_or(called);
    let of = |result, parameters: &[Type]| (result, parameters.iter().copied().map(Some).collect());
    let (result, parameters) = match name {
        "abs" => of(Type::I32, &[Type::I32]),
        "labs" | "llabs" => of(Type::I64, &[Type::I64]),
        _ if name != called && lists(ANY_REAL, name) => (Type::I32, vec![None]),
        _ => readings(name).find_map(|(stem, real)| match stem {
            _ if lists(ONE_REAL, stem) => Some(of(real, &[real])),
            _ if lists(TWO_REALS, stem) => Some(of(real, &[real; 2])),
            "fma" => Some(of(real, &[real; 3])),
            "ldexp" | "scalbn" => Some(of(real, &[real, Type::I32])),
            "ilogb" => Some(of(Type::I32, &[real])),
            "lrint" | "llrint" | "lround" | "llround" => Some(of(Type::I64, &[real])),
            _ => None,
        })?,
    };
    Some(Signature { name: name.into(), result, parameters })
}

/// The type of a built-in function that `INFINITY`, `HUGE_VAL` or `NAN` expands to.
pub fn constant(called: &str) -> Option<Type> {
    let mut readings = readings(called.strip_prefix("__builtin_")?);
    readings.find(|(stem, _)| lists(CONSTANTS, stem)).map(|(_, real)| real)
}

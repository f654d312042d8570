//! Fortran's names for the functions that expressions call.

use super::{Action, Expr, ExprKind};

/// The name of the [call](super::ExprKind::Call) that is Fortran's `**`. The exponent is an integer,
/// or has the type of the base.
pub const POWER: &str = "**";

/// Each generic intrinsic on reals, with the C function on `double` that computes the same.
pub const REAL_INTRINSICS: [(&str, &str); 28] = [
    ("abs", "fabs"),
    ("acos", "acos"),
    ("acosh", "acosh"),
    ("aint", "trunc"),
    ("anint", "round"),
    ("asin", "asin"),
    ("asinh", "asinh"),
    ("atan", "atan"),
    ("atan2", "atan2"),
    ("atanh", "atanh"),
    ("cos", "cos"),
    ("cosh", "cosh"),
    ("erf", "erf"),
    ("erfc", "erfc"),
    ("exp", "exp"),
    ("gamma", "tgamma"),
    ("hypot", "hypot"),
    ("log", "log"),
    ("log10", "log10"),
    ("max", "fmax"),
    ("min", "fmin"),
    ("mod", "fmod"),
    ("sign", "copysign"),
    ("sin", "sin"),
    ("sinh", "sinh"),
    ("sqrt", "sqrt"),
    ("tan", "tan"),
    ("tanh", "tanh"),
];

/// The intrinsic for a function of the C library: `abs` for `fabsf`. A Fortran region calls no
/// others, but for [`POWER`].
pub fn fortran_intrinsic(name: &str) -> Option<&'static str> {
    let stems =
        [Some(name), name.strip_suffix(['f', 'l']), name.ends_with("abs").then_some("fabs")];
    let known = |stem| REAL_INTRINSICS.into_iter().find(|(_, own)| *own == stem);
    Some(stems.into_iter().flatten().find_map(known)?.0)
}

/// The intrinsics that give the same bits in a vector as one by one.
const EXACT: [&str; 8] = ["abs", "aint", "anint", "max", "min", "mod", "sign", "sqrt"];

impl Action {
    /// Whether it calls a function that gfortran, in a vector loop, may take from glibc's vector
    /// library, which rounds otherwise.
    pub fn calls_vector_library(&self) -> bool {
        self.expressions().into_iter().flat_map(Expr::parts).any(|part| match &part.kind {
            ExprKind::Call(name, operands) if name == POWER => operands[1].ty.is_float(),
            ExprKind::Call(name, _) => {
                fortran_intrinsic(name).is_some_and(|it| !EXACT.contains(&it))
            }
            _ => false,
        })
    }
}

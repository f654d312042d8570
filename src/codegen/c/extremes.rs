//! The helpers for minima and maxima. gcc finds no such instruction in a vector select, and calls
//! the library for `fmin` and `fmax`.

use itertools::Itertools;

use super::helpers::Helpers;
use super::vector_helpers::shape;
use crate::ir::Type;

const GCC: &str = "!defined(__clang__)";

/// For `fmin`, `fmaxf` and the like: whether it picks the lesser, and its type.
pub fn library_extreme(name: &str) -> Option<(bool, Type)> {
    let ty = if name.ends_with('f') { Type::F32 } else { Type::F64 };
    let plain = name.trim_end_matches('f');
    matches!(plain, "fmin" | "fmax").then_some((plain == "fmin", ty))
}

fn words(is_least: bool) -> (&'static str, char) {
    if is_least { ("min", '<') } else { ("max", '>') }
}

impl Helpers {
    /// `(a, b)`: `a < b ? a : b` in each lane, or `a > b ? a : b`.
    pub fn extreme(&self, is_least: bool, ty: Type, count: usize) -> Option<String> {
        let (name, relation) = words(is_least);
        let vector = self.vector(ty, count);
        let (instruction, rounding) = match ty {
            Type::I32 => (format!("p{name}sd"), ""),
            Type::F32 => (format!("{name}ps"), ", 4"),
            Type::F64 => (format!("{name}pd"), ", 4"),
            _ => return None,
        };
        let (feature, call) = match ty.bytes() * count {
            64 => ("__AVX512F__", format!("512_mask(a, b, ({vector}){{0}}, -1{rounding})")),
            32 => ("__AVX2__", "256(a, b)".to_owned()),
            _ => return None,
        };
        let select = self.select(ty, count);
        Some(self.define(&format!("{name}_{}", shape(ty, count)), || {
            format!(
                "#if defined({feature}) && {GCC}\n#define @(a, b) (({vector})__builtin_ia32_{instruction}{call})\n#else\n\
                 #define @(a, b) __extension__({{ {vector} $a = (a), $b = (b); {select}($a {relation} $b, $a, $b); }})\n#endif"
            )
        }))
    }

    /// `(a, b)`: `fmin` or `fmax`. Of two zeros it gives the second, as x86's libraries do.
    pub fn number_extreme(&self, is_least: bool, ty: Type) -> String {
        let ((name, relation), element) = (words(is_least), ty.c_name());
        let function = format!("f{name}{}", if ty == Type::F32 { "f" } else { "" });
        self.define(&function, || {
            format!(
                "#if defined(__x86_64__) && {GCC}\n#define @(a, b) __extension__({{ \\\n  \
                 {element} $x = (a), $y = (b); \\\n  \
                 __builtin_expect($y != $y, 0) ? $x : $x {relation} $y ? $x : $y; }})\n\
                 #else\n#define @(a, b) __builtin_{function}(a, b)\n#endif"
            )
        })
    }

    /// The same in each lane.
    pub fn number_extremes(&self, is_least: bool, ty: Type, count: usize) -> Option<String> {
        let (plain, (name, _)) = (self.extreme(is_least, ty, count)?, words(is_least));
        let (vector, select) = (self.vector(ty, count), self.select(ty, count));
        let (one, suffix) =
            (self.number_extreme(is_least, ty), if ty == Type::F32 { "ps" } else { "pd" });
        let form = |value: &str| {
            format!(
                "#define @(a, b) __extension__({{ {vector} $p = (a), $q = (b); \\\n  {value}; }})"
            )
        };
        let on_x86 = form(&match ty.bytes() * count {
            64 => format!(
                "__builtin_ia32_{name}{suffix}512_mask($p, $q, $p, __builtin_ia32_cmp{suffix}512_mask($q, $q, 7, -1, 4), 4)"
            ),
            _ => format!("{select}($q != $q, $p, {plain}($p, $q))"),
        });
        let feature = if ty.bytes() * count == 64 { "__AVX512F__" } else { "__AVX2__" };
        let lanes = (0..count).map(|lane| format!("{one}($p[{lane}], $q[{lane}])")).join(", ");
        Some(self.define(&format!("f{name}_{}", shape(ty, count)), || {
            let portable = form(&format!("({vector}){{{lanes}}}"));
            format!("#if defined({feature}) && {GCC}\n{on_x86}\n#else\n{portable}\n#endif")
        }))
    }

    /// `(a)`: the magnitude of the `int` in each lane.
    pub fn magnitude(&self, count: usize) -> Option<String> {
        let vector = self.vector(Type::I32, count);
        let (feature, call) = match count {
            16 => ("__AVX512F__", format!("512_mask(a, ({vector}){{0}}, -1)")),
            8 => ("__AVX2__", "256(a)".to_owned()),
            _ => return None,
        };
        let (bits, select) = (self.vector(Type::U32, count), self.select(Type::I32, count));
        Some(self.define(&format!("abs_{}", shape(Type::I32, count)), || {
            format!(
                "#if defined({feature}) && {GCC}\n#define @(a) __builtin_ia32_pabsd{call}\n#else\n\
                 #define @(a) __extension__({{ {vector} $signed = (a); {select}($signed < 0, ({vector})-({bits})$signed, $signed); }})\n#endif"
            )
        }))
    }
}

//! The helpers for vectors. Each has a portable form, and x86's own instruction where compilers would
//! not find it.

use itertools::Itertools;

use super::helpers::Helpers;
use crate::ir::Type;

impl Helpers {
    /// The type of `count` lanes, which may sit wherever one of them may.
    pub fn vector(&self, ty: Type, count: usize) -> String {
        self.define(&shape(ty, count), || {
            let (element, bytes) = (ty.c_name(), ty.bytes());
            format!(
                "typedef {element} @ __attribute__((__vector_size__({}), __aligned__({bytes})));",
                bytes * count
            )
        })
    }

    /// A vector from memory, kept in a register. On x86, gcc would load it again for each of a few uses.
    pub fn held(&self, ty: Type, count: usize, load: &str) -> String {
        let feature = match ty.bytes() * count {
            64 => "__AVX512BW__",
            32 => "__AVX__",
            _ => return format!("({load})"),
        };
        let vector = self.vector(ty, count);
        let held = self.define(&format!("held_{}", shape(ty, count)), || {
            format!(
                "#if defined({feature}) && !defined(__clang__)\n\
                 #define @(a) __extension__({{ {vector} $all = (a); __asm__(\"\" : \"+v\"($all)); $all; }})\n\
                 #else\n#define @(a) (a)\n#endif"
            )
        });
        format!("{held}({load})")
    }

    /// `(test, a, b)`: `a` in the lanes where `test` is all ones, else `b`.
    pub fn select(&self, ty: Type, count: usize) -> String {
        let (vector, bits) = (self.vector(ty, count), self.vector(ty.same_size_signed(), count));
        self.define(&format!("select_{}", shape(ty, count)), || {
            format!("#define @(test, a, b) __extension__({{ \\\n  {bits} $other = ({bits})(b); \\\n  ({vector})($other ^ ((test) & (({bits})(a) ^ $other))); }})")
        })
    }

    /// `(mask, a, b)`: `a` in the mask's lanes, else `b`.
    pub fn blend(&self, ty: Type, count: usize) -> String {
        let (select, spread) = (self.select(ty, count), self.spread(ty, count));
        let portable = format!("#define @(mask, a, b) {select}({spread}(mask), a, b)");
        self.define(&format!("blend_{}", shape(ty, count)), || {
let (float, suffix) = match (ty.bytes(), count) {
(4, 16) => (Type::F32, "ps"),
(8, 8) => (Type::F64, "pd"),
_ => return portable,
};
let (vector, floats) = (self.vector(ty, count), self.vector(float, count));
format!(
"#if defined(__AVX512F__) && !defined(__clang__)\n\
                 #define @(mask, a, b) (({vector})__builtin_ia32_blendm{suffix}_512_mask(({floats})(b), ({floats})(a), mask))\n\
                 #else\n{portable}\n#endif")
})
    }

    /// `(a)`: each lane in a wider type.
    pub fn widen(&self, from: Type, to: Type, count: usize) -> String {
        let (narrow, wide) = (self.vector(from, count), self.vector(to, count));
        self.define(&format!("{}_of_{}", shape(to, count), shape(from, count)), || {
            let lanes =
                (0..count).map(|lane| format!("({})$narrow[{lane}]", to.c_name())).join(", ");
            format!(
                "#define @(a) __extension__({{ {narrow} $narrow = (a); ({wide}){{{lanes}}}; }})"
            )
        })
    }

    /// `(test)`: the mask of the lanes in which a test for values of type `ty` is all ones.
    pub fn bits(&self, ty: Type, count: usize) -> String {
        let ty = ty.same_size_signed();
        let vector = self.vector(ty, count);
        self.define(&format!("bits_{}", shape(ty, count)), || {
            let lanes = (0..count).map(|lane| format!("($test[{lane}] & 1UL) << {lane}")).join(" | ");
            let portable = format!("#define @(test) __extension__({{ {vector} $test = (test); {lanes}; }})");
            let (feature, builtin, element) = match (ty.bytes(), count) {
                (4, 16) => ("__AVX512DQ__", "cvtd2mask512", "int"),
                (8, 8) => ("__AVX512DQ__", "cvtq2mask512", "long long"),
                (4, 8) => ("__AVX__", "movmskps256", "float"),
                (8, 4) => ("__AVX__", "movmskpd256", "double"),
                _ => return portable,
            };
            let argument = format!("({element} __attribute__((__vector_size__({}))))(test)", ty.bytes() * count);
            format!("#if defined({feature})\n#define @(test) (unsigned long)__builtin_ia32_{builtin}({argument})\n#else\n{portable}\n#endif")
        })
    }

    /// `(a)`: the lanes in the opposite order.
    pub fn reverse(&self, ty: Type, count: usize) -> String {
        let vector = self.vector(ty, count);
        self.define(&format!("reverse_{}", shape(ty, count)), || {
            let lanes = (0..count).rev().map(|lane| format!("$all[{lane}]")).join(", ");
            format!("#define @(a) __extension__({{ {vector} $all = (a); ({vector}){{{lanes}}}; }})")
        })
    }

    /// A vector of the listed `lanes` of two others laid end to end.
    pub fn shuffle(&self, ty: Type, count: usize, [a, b]: [&str; 2], lanes: &str) -> String {
        let indices = self.vector(ty.same_size_signed(), count);
        let shuffle = self.define("shuffle", || {
            "#if defined(__clang__) || __GNUC__ >= 12\n\
             #define @(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)\n#else\n\
             #define @(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})\n#endif"
                .to_owned()
        });
        format!("{shuffle}({indices}, {a}, {b}, {lanes})")
    }

    /// `(a)`: the square root in each lane. As a call it would stay scalar, for `errno`'s sake.
    pub fn square_root(&self, ty: Type, count: usize) -> Option<String> {
        let (suffix, vector) = (if ty == Type::F32 { "ps" } else { "pd" }, self.vector(ty, count));
        let (feature, call) = match ty.bytes() * count {
            64 => ("__AVX512F__", format!("512_mask(a, ({vector}){{0}}, -1, 4)")),
            32 => ("__AVX__", "256(a)".to_owned()),
            _ => return None,
        };
        let root = if ty == Type::F32 { "__builtin_sqrtf" } else { "__builtin_sqrt" };
        Some(self.define(&format!("sqrt_{}", shape(ty, count)), || {
            let lanes = (0..count).map(|lane| format!("{root}($all[{lane}])")).join(", ");
            format!(
                "#if defined({feature}) && !defined(__clang__)\n#define @(a) (({vector})__builtin_ia32_sqrt{suffix}{call})\n\
                 #elif defined(__clang__) && __clang_major__ >= 18\n#define @(a) __builtin_elementwise_sqrt(a)\n#else\n\
                 #define @(a) __extension__({{ {vector} $all = (a); ({vector}){{{lanes}}}; }})\n#endif"
            )
        }))
    }

    /// `(v0, v1, ...)`: exchanges rows and columns in as many vectors as each has lanes.
    pub fn transpose(&self, ty: Type, count: usize) -> String {
        let vector = self.vector(ty, count);
        // Each stage swaps the off-diagonal quarters of ever larger squares.
        let stages = (0..count.ilog2()).map(|stage| 1 << stage).flat_map(|gap: usize| {
            let lanes = |offset: usize| (0..count).map(|lane| (lane & !gap) + offset + if lane & gap == 0 { 0 } else { count }).join(", ");
            let swap = self.define(&format!("swap{gap}_{}", shape(ty, count)), || {
                let [low, high] = [0, gap].map(|offset| self.shuffle(ty, count, ["$a", "$b"], &lanes(offset)));
                format!("#define @(a, b) do {{ \\\n  {vector} $a = a, $b = b; \\\n  a = {low}; \\\n  b = {high}; \\\n  }} while (0)")
            });
            (0..count).filter(move |row| row & gap == 0).map(move |row| format!("{swap}(v{row}, v{});", row + gap))
        });
        let swaps = stages.chunks(2).into_iter().map(|mut pair| pair.join(" ")).join(" \\\n  ");
        self.define(&format!("transpose_{}", shape(ty, count)), || {
            format!(
                "#define @({}) do {{ \\\n  {swaps} \\\n  }} while (0)",
                (0..count).map(|row| format!("v{row}")).join(", ")
            )
        })
    }

    /// `(mask)`: all ones in the mask's lanes, as a test for values of type `ty`.
    pub fn spread(&self, ty: Type, count: usize) -> String {
        let ty = ty.same_size_signed();
        let bits = self.vector(ty, count);
        self.define(&format!("spread_{}", shape(ty, count)), || {
            let element = ty.c_name();
            let lanes = |each: &dyn Fn(usize) -> String| (0..count).map(each).join(", ");
            if count < 8 * ty.bytes() {
                format!(
                    "#define @(mask) (({bits})((({element})(mask) & ({bits}){{{}}}) != 0))",
                    lanes(&|lane| (1_u64 << lane).to_string())
                )
            } else {
                format!(
                    "#define @(mask) (({bits}){{{}}})",
                    lanes(&|lane| format!("({element})-((mask) >> {lane} & 1)"))
                )
            }
        })
    }

    /// `(bits, places)`: the lowest bits, moved to the places that are set.
    pub fn deposit(&self) -> String {
        self.define("deposit", || {
            "#if defined(__BMI2__) && defined(__x86_64__)\n#define @(bits, places) __builtin_ia32_pdep_di(bits, places)\n#else\n\
             #define @(bits, places) __extension__({ \\\n  unsigned long $moved = 0, $left = (places); \\\n  \
             for (unsigned long $rest = (bits); $rest; $rest >>= 1, $left &= $left - 1) \\\n    \
             if ($rest & 1) $moved |= $left & -$left; \\\n  $moved; })\n#endif"
                .to_owned()
        })
    }

    /// `(address, mask)`: reads the mask's lanes only, and gives zero in the others.
    pub fn masked_load(&self, ty: Type, count: usize) -> String {
        let (vector, element) = (self.vector(ty, count), ty.c_name());
        let portable = format!(
            "#define @(at, mask) __extension__({{ \\\n  {vector} $got = {{0}}; \\\n  \
             for (int $lane = 0; $lane < {count}; $lane++) \\\n    \
             if ((mask) >> $lane & 1) $got[$lane] = ((const {element} *)(at))[$lane]; \\\n  $got; }})"
        );
        self.define(&format!("load_{}", shape(ty, count)), || {
            self.per_processor(ty, count, &portable, |native| {
                let X86 { floats, suffix, bits, avx, spread } = native;
                [
                    format!("(at, mask) (({vector})__builtin_ia32_loadu{suffix}{bits}_mask((const void *)(at), ({floats}){{0}}, mask))"),
                    format!("(at, mask) (({vector})__builtin_ia32_maskload{suffix}{avx}((const void *)(at), {spread}))"),
                ]
            })
        })
    }

    /// `(address, mask, value)`: writes the mask's lanes only.
    pub fn masked_store(&self, ty: Type, count: usize) -> String {
        let (vector, element) = (self.vector(ty, count), ty.c_name());
        let portable = format!(
            "#define @(at, mask, value) do {{ \\\n  {vector} $put = (value); \\\n  \
             for (int $lane = 0; $lane < {count}; $lane++) \\\n    \
             if ((mask) >> $lane & 1) (({element} *)(at))[$lane] = $put[$lane]; \\\n  }} while (0)"
        );
        self.define(&format!("store_{}", shape(ty, count)), || {
            self.per_processor(ty, count, &portable, |native| {
                let X86 { floats, suffix, bits, avx, spread } = native;
                [
                    format!("(at, mask, value) __builtin_ia32_storeu{suffix}{bits}_mask((void *)(at), ({floats})(value), mask)"),
                    format!("(at, mask, value) __builtin_ia32_maskstore{suffix}{avx}((void *)(at), {spread}, ({floats})(value))"),
                ]
            })
        })
    }

    /// The AVX-512 and AVX macros that `native` gives, where they exist, and else `portable`.
    fn per_processor(
        &self,
        ty: Type,
        count: usize,
        portable: &str,
        native: impl Fn(X86) -> [String; 2],
    ) -> String {
        let bits = 8 * ty.bytes() * count;
        let (float, suffix, integer) = match (ty.bytes(), bits) {
            (4, 128 | 256 | 512) => (Type::F32, "ps", "int"),
            (8, 128 | 256 | 512) => (Type::F64, "pd", "long long"),
            _ => return portable.to_owned(),
        };
        let has_avx_form = bits < 512;
        let spread = if has_avx_form { self.spread(ty, count) } else { String::new() };
        let [avx512, avx] = native(X86 {
            floats: self.vector(float, count),
            suffix,
            bits,
            avx: if bits == 256 { "256" } else { "" },
            spread: format!(
                "({integer} __attribute__((__vector_size__({})))){spread}(mask)",
                bits / 8
            ),
        });
        let avx = if has_avx_form {
            format!("#elif defined(__AVX__)\n#define @{avx}\n")
        } else {
            String::new()
        };
        format!("#if defined(__AVX512VL__)\n#define @{avx512}\n{avx}#else\n{portable}\n#endif")
    }
}

/// The pieces of the names and arguments of x86's masked moves for one vector type.
struct X86 {
    floats: String,
    suffix: &'static str,
    bits: usize,
    avx: &'static str,
    spread: String,
}

pub fn shape(ty: Type, count: usize) -> String {
    format!("{ty:?}x{count}").to_lowercase()
}

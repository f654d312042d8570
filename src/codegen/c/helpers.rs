//! The types and macros that generated code uses. They are not functions, so that several regions
//! can repeat them in one file, and wide vectors never meet a calling convention.

use std::cell::RefCell;

use crate::ir::unused_name;

/// The helpers that have been asked for so far, each after those it needs.
pub struct Helpers {
    prefix: String,
    definitions: RefCell<Vec<(String, String)>>,
}

impl Helpers {
    /// `user_names` must not start with the helpers' prefix.
    pub fn new<'a>(user_names: impl Iterator<Item = &'a String> + Clone) -> Self {
        let is_taken = |prefix: &str| {
            user_names
                .clone()
                .any(|name| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('_')))
        };
        Self { prefix: unused_name("tw", is_taken) + "_", definitions: RefCell::default() }
    }

    /// A name that is none of the user's.
    pub fn reserved(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Every definition.
    pub fn text(&self) -> String {
        self.definitions.borrow().iter().map(|(_, definition)| format!("{definition}\n")).collect()
    }

    /// In `definition`, `@` stands for the helper's name and `$` for the prefix.
    pub fn define(&self, name: &str, definition: impl FnOnce() -> String) -> String {
        let name = self.reserved(name);
        if !self.definitions.borrow().iter().any(|(known, _)| *known == name) {
            let definition = definition().replace('@', &name).replace('$', &self.prefix);
            self.definitions.borrow_mut().push((name.clone(), definition));
        }
        name
    }

    /// `min`, `max`, `floor_div`, or `first_lanes`: the mask of that many lanes.
    pub fn arithmetic(&self, name: &str) -> String {
        self.define(name, || {
            let definition = match name {
                "min" => "(a, b) ((a) < (b) ? (a) : (b))",
                "max" => "(a, b) ((a) > (b) ? (a) : (b))",
                "floor_div" => "(a, b) (((a) < 0 ? (a) - (b) + 1 : (a)) / (b))",
                _ => "(n) ((n) >= 64 ? ~0UL : (n) <= 0 ? 0UL : (1UL << ((n) & 63)) - 1)",
            };
            format!("#define @{definition}")
        })
    }

    /// The cell of a square, counted row by row, that a Hilbert curve reaches after some steps.
    pub fn hilbert(&self) -> String {
        const LINES: [&str; 9] = [
            "#define @(steps, side) __extension__({",
            "  long $row = 0, $column = 0;",
            "  for (long $half = 1, $left = steps; $half < side; $half *= 2, $left /= 4) {",
            "    const long $r = $row, $c = $column, $quarter = $left % 4;",
            "    if ($quarter == 0) $row = $c, $column = $r;",
            "    else if ($quarter == 3) $row = 2 * $half - 1 - $c, $column = $half - 1 - $r;",
            "    else $row += ($quarter - 1) * $half, $column += $half;",
            "  }",
            "  $row * side + $column; })",
        ];
        self.define("hilbert", || LINES.join(" \\\n"))
    }

    /// An attribute that has gcc allocate a function's registers all at once. Loop by loop, it spills
    /// in the heart of some register tiles. Before gcc 12 the attribute would drop the user's flags.
    pub fn one_region(&self) -> String {
        self.define("one_region", || {
            "#if __GNUC__ >= 12 && !defined(__clang__) && !defined(__INTEL_COMPILER)\n\
             #define @ __attribute__((__optimize__(\"ira-region=one\")))\n\
             #else\n#define @\n#endif"
                .into()
        })
    }

    /// OpenMP's `omp_get_NAME()`, which is `alone` in a build without threads.
    pub fn openmp(&self, name: &str, alone: usize) -> String {
        self.define(name, || {
            format!("#ifdef _OPENMP\nint omp_get_{name}(void);\n#define @ ((unsigned long)omp_get_{name}())\n#else\n#define @ {alone}\n#endif")
        })
    }
}
